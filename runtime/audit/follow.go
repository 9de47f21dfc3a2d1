package audit

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
)

// followed is an object as the API server has it.
type followed struct {
	id      objectID
	stream  *stream
	readers map[*reading]bool

	// known says that the API server has told sight. Until then, the snapshot is that of the first read.
	known bool
	sight
	snapshot snapshot
	// partial says that the snapshot has only the metadata.
	partial    bool
	lastChange difference
	// probing says that Probe is changing the object.
	probing bool
}

// scope is a kind in one namespace, or in all.
type scope struct {
	kind      schema.GroupVersionKind
	namespace string
}

// stream is a watch of one scope. Unlike an informer it lists nothing and stores
// nothing, but for the objects that are followed: it looks up each of those once.
type stream struct {
	scope
	objects  map[*followed]bool
	listings map[*listing]bool
	// unsynced holds what is yet to be looked up, and more is signalled when that grows.
	unsynced      map[*followed]bool
	unsyncedLists map[*listing]bool
	more          chan struct{}
	stop          context.CancelFunc
}

func (a *Auditor) goTypeOf(kind schema.GroupVersionKind) reflect.Type {
	return a.types.GoTypeOf(observe.Type{GVK: kind})
}

func (a *Auditor) streamFor(wanted scope) *stream {
	for _, covering := range []scope{{kind: wanted.kind}, wanted} {
		if s := a.streams[covering]; s != nil {
			return s
		}
	}
	ctx, stop := context.WithCancel(a.ctx)
	s := &stream{
		scope: wanted, objects: map[*followed]bool{}, listings: map[*listing]bool{},
		unsynced: map[*followed]bool{}, unsyncedLists: map[*listing]bool{}, more: make(chan struct{}, 1), stop: stop,
	}
	if a.streams[wanted] = s; a.cluster.Load() != nil {
		go a.keepWatching(ctx, s)
	}
	return s
}

func (s *stream) signal() {
	select {
	case s.more <- struct{}{}:
	default:
	}
}

func (a *Auditor) closeIfUnused(s *stream) {
	if len(s.objects)+len(s.listings) == 0 {
		s.stop()
		delete(a.streams, s.scope)
	}
}

// follow connects a new reading with its object. body is what was read, or nil.
func (a *Auditor) follow(id objectID, read *reading, body client.Object) {
	o := a.objects[id]
	if o == nil {
		o = &followed{id: id, stream: a.streamFor(scope{id.kind, id.key.Namespace}), readers: map[*reading]bool{}}
		a.objects[id], o.stream.objects[o], o.stream.unsynced[o] = o, true, true
		o.stream.signal()
	}
	read.object, o.readers[read] = o, true
	a.presume(o, body)
	a.catchUp(read)
}

// presume gives an object a snapshot to compare with, in case it changes before it is looked up.
func (a *Auditor) presume(o *followed, body client.Object) {
	if !o.known && o.snapshot == nil && body != nil {
		o.snapshot, o.partial = snapshotOf(body, a.goTypeOf(o.id.kind)), isMetadata(body)
	}
}

func (a *Auditor) unfollow(read *reading) {
	o := read.object
	if delete(o.readers, read); len(o.readers) == 0 {
		delete(a.objects, o.id)
		delete(o.stream.objects, o)
		delete(o.stream.unsynced, o)
		a.closeIfUnused(o.stream)
	}
}

// observe takes the API server's word for an object, which is nil if it is missing.
func (a *Auditor) observe(o *followed, obj client.Object, version string) {
	if o.known && !object.IsOlder(o.version, version) {
		return
	}
	var now snapshot
	if o.lastChange = (difference{}); obj != nil {
		now = snapshotOf(obj, a.goTypeOf(o.id.kind))
	}
	switch {
	case o.snapshot == nil || now == nil:
	case o.partial:
		o.lastChange = diff(o.snapshot, slices.DeleteFunc(slices.Clone(now), func(d digest) bool { return !strings.HasPrefix(d.path, "metadata.") }))
	default:
		o.lastChange = diff(o.snapshot, now)
	}
	o.known, o.sight, o.snapshot, o.partial = true, sight{version, obj == nil}, now, false
	for read := range o.readers {
		read.expect(obj)
		a.catchUp(read)
	}
}

// keepWatching runs a stream until its context ends.
func (a *Auditor) keepWatching(ctx context.Context, s *stream) {
	var brokenAt time.Time
	for delay := 100 * time.Millisecond; ; delay = min(2*delay, 30*time.Second) {
		err := a.watch(ctx, s, func() {
			a.mu.Lock()
			defer a.mu.Unlock()
			if !brokenAt.IsZero() { // An informer backs off for longer than a stream does.
				a.shakyUntil = time.Now().Add(min(5*time.Second+2*time.Since(brokenAt), time.Minute))
			}
			brokenAt, delay = time.Time{}, 100*time.Millisecond
			delete(a.ledger.failures, s.scope)
		})
		if ctx.Err() != nil {
			return
		}
		if brokenAt.IsZero() {
			brokenAt = time.Now()
		}
		a.mu.Lock()
		a.ledger.failures[s.scope] = err
		a.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
	}
}

// watch passes on events until some may have been missed. It calls started once they flow.
func (a *Auditor) watch(ctx context.Context, s *stream, started func()) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	live := a.cluster.Load()
	// No object has this name, so the answer is only a version to start from.
	_, version, err := lookUp(ctx, live, objectID{s.kind, client.ObjectKey{Namespace: s.namespace, Name: "%"}})
	for first := true; err == nil; first = false {
		var events watch.Interface
		if events, err = live.Watch(ctx, emptyList(s.kind), &client.ListOptions{
			Namespace: s.namespace, Raw: &metav1.ListOptions{ResourceVersion: version, AllowWatchBookmarks: true},
		}); err != nil {
			break
		}
		if first {
			started()
			go func() { cancel(a.keepSyncing(ctx, s)) }()
		}
		version, err = a.receive(s, events, version)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(tick):
		}
	}
	return err
}

// receive returns the version at which a watch ended.
func (a *Auditor) receive(s *stream, events watch.Interface, version string) (string, error) {
	defer events.Stop()
	for e := range events.ResultChan() {
		obj, ok := e.Object.(client.Object)
		if !ok || e.Type == watch.Error {
			return "", apierrors.FromObject(e.Object)
		}
		if version = obj.GetResourceVersion(); e.Type != watch.Bookmark {
			a.dispatch(s, obj, e.Type == watch.Deleted)
		}
	}
	return version, nil
}

func (a *Auditor) dispatch(s *stream, obj client.Object, deleted bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := objectID{s.kind, client.ObjectKeyFromObject(obj)}
	switch o := a.objects[id]; {
	case o != nil && deleted:
		a.observe(o, nil, obj.GetResourceVersion())
	case o != nil:
		a.observe(o, obj, obj.GetResourceVersion())
	}
	for list := range s.listings {
		if !deleted {
			a.offer(list, id, obj)
		}
	}
}

// keepSyncing looks up all that a stream follows, and then whatever is added. It returns only with an error.
func (a *Auditor) keepSyncing(ctx context.Context, s *stream) error {
	a.mu.Lock()
	for o := range s.objects {
		s.unsynced[o] = true
	}
	for list := range s.listings {
		s.unsyncedLists[list] = true
	}
	a.mu.Unlock()

	for ctx.Err() == nil {
		// Lists go first, since each saves the requests for its members.
		a.mu.Lock()
		list, o := takeAny(s.unsyncedLists), (*followed)(nil)
		if list == nil {
			o = takeAny(s.unsynced)
		}
		a.mu.Unlock()

		switch {
		case list != nil:
			if err := a.syncList(ctx, list); err != nil {
				return err
			}
		case o != nil:
			obj, version, err := lookUp(ctx, a.cluster.Load(), o.id)
			if err != nil {
				return err
			}
			a.mu.Lock()
			a.observe(o, obj, version)
			a.mu.Unlock()
		default:
			select {
			case <-ctx.Done():
			case <-s.more:
			}
		}
	}
	return ctx.Err()
}

func takeAny[K comparable](set map[K]bool) (taken K) {
	for taken = range set {
		delete(set, taken)
		break
	}
	return taken
}
