package cacheplan

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// maxLag is how long an event or a read waits for the body that goes with its metadata.
	maxLag = time.Second
	// keepReplaced is how long a body is kept for the event that replaced it, if tier 1 is the later one.
	keepReplaced = 10 * time.Second
)

// warmBodies follows the informer of a kind's labelled objects, and matches its bodies with the
// versions in tier 1. The two watches get the same writes at about the same time, in either order.
type warmBodies struct {
	store     *store
	view      view
	hasSynced func() bool

	mu      sync.Mutex
	current map[types.UID]client.Object
	// reached holds the newest version that was seen on each watch. Nothing older is worth waiting for.
	reached map[string]string
	// isStuck is set from a wait that timed out until the next event, so a broken watch holds up only one.
	isStuck bool
	// moved is closed at the next event. It is nil if nobody waits.
	moved chan struct{}
}

func newWarmBodies(labelled cache.Informer, v view, s *store) (*warmBodies, error) {
	w := &warmBodies{store: s, view: v, current: map[types.UID]client.Object{}, reached: map[string]string{}}
	registration, err := labelled.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { w.note(objectOf(obj), objectOf(obj)) },
		UpdateFunc: func(before, after any) { w.note(objectOf(before), objectOf(after)) },
		DeleteFunc: func(obj any) { w.note(objectOf(obj), nil) },
	})
	if err != nil {
		return nil, err
	}
	w.hasSynced = registration.HasSynced
	return w, nil
}

// objectOf returns the object of an informer's event.
func objectOf(obj any) client.Object {
	if tombstone, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	return unpack(obj.(client.Object))
}

// note takes one event. after is nil for an object that was deleted, or lost the label.
func (w *warmBodies) note(before, after client.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if old := w.current[before.GetUID()]; old != nil && (after == nil || after.GetResourceVersion() != old.GetResourceVersion()) {
		key := storeKey{uid: old.GetUID(), replaced: old.GetResourceVersion()}
		w.store.put(key, entry{body: old, next: after})
		time.AfterFunc(keepReplaced, func() { w.store.remove(key) })
	}
	delete(w.current, before.GetUID())
	latest := before
	if after != nil {
		w.current[after.GetUID()], latest = after, after
	}
	if watch := w.view.watchOf(latest); !isCurrent(w.reached[watch], latest.GetResourceVersion()) {
		w.reached[watch] = latest.GetResourceVersion()
	}
	if w.isStuck = false; w.moved != nil {
		close(w.moved)
		w.moved = nil
	}
}

// await returns a body that is not behind a labelled object of tier 1, in
// the same version if it can. It returns nil if there is none soon enough.
func (w *warmBodies) await(ctx context.Context, partial client.Object) (client.Object, error) {
	if !w.hasSynced() {
		if err := wait.PollUntilContextCancel(ctx, 5*time.Millisecond, false, func(context.Context) (bool, error) { return w.hasSynced(), nil }); err != nil {
			return nil, err
		}
	}
	body, moved := w.lookUp(partial)
	if moved == nil {
		return body, nil
	}
	timeout := time.NewTimer(maxLag)
	defer timeout.Stop()
	for ; moved != nil; body, moved = w.lookUp(partial) {
		select {
		case <-moved:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeout.C:
			w.mu.Lock()
			defer w.mu.Unlock()
			w.isStuck = true
			return nil, nil
		}
	}
	return body, nil
}

// lookUp returns a body for await, or a channel to wait on, or neither.
func (w *warmBodies) lookUp(partial client.Object) (client.Object, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	version, body := partial.GetResourceVersion(), w.current[partial.GetUID()]
	if body != nil && body.GetResourceVersion() == version {
		return body, nil
	}
	switch replaced := w.replaced(partial); {
	case replaced.body != nil:
		return replaced.body, nil
	case body != nil && isCurrent(body.GetResourceVersion(), version):
		return body, nil
	case w.isStuck || isCurrent(w.reached[w.view.watchOf(partial)], version):
		return nil, nil
	case w.moved == nil:
		w.moved = make(chan struct{})
	}
	return nil, w.moved
}

// replaced returns the body of a version in tier 1 and what followed it, if that was a moment ago.
func (w *warmBodies) replaced(partial client.Object) entry {
	return w.store.get(storeKey{uid: partial.GetUID(), replaced: partial.GetResourceVersion()})
}
