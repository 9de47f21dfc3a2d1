package cacheplan

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// listener passes the events of an informer to one handler. A handler of the typed
// form gets bodies where they are at hand, and otherwise metadata.
type listener struct {
	tiers   *tiers
	form    form
	handler toolscache.ResourceEventHandler
	// successor is set if the kind was widened, and the listener is on tier 1.
	successor atomic.Pointer[successor]
}

// OnAdd implements toolscache.ResourceEventHandler.
func (l *listener) OnAdd(obj any, isInInitialList bool) {
	_ = l.tiers.checkStripped(l.tiers.cache.life, obj.(client.Object)) // If that fails, so does a read.
	if added := objectOf(obj); !l.successor.Load().reportsAdd(added) {
		added = l.bodyOf(added)
		l.handler.OnAdd(l.inForm(added), isInInitialList)
		if other, differs := l.rewritten(added); differs {
			l.handler.OnAdd(other, isInInitialList)
		}
	}
}

// OnUpdate implements toolscache.ResourceEventHandler.
func (l *listener) OnUpdate(oldObj, newObj any) {
	if before, after := objectOf(oldObj), objectOf(newObj); !l.successor.Load().reportsUpdate(before) {
		before, after = l.bodiesOf(before, after)
		l.handler.OnUpdate(l.inForm(before), l.inForm(after))
		before, differed := l.rewritten(before)
		if after, differs := l.rewritten(after); differed || differs {
			l.handler.OnUpdate(before, after)
		}
	}
}

// OnDelete implements toolscache.ResourceEventHandler.
func (l *listener) OnDelete(obj any) {
	if !l.successor.Load().reportsDelete(objectOf(obj)) {
		l.delete(obj)
	}
}

func (l *listener) delete(obj any) {
	report := func(deleted client.Object) {
		if tombstone, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
			l.handler.OnDelete(toolscache.DeletedFinalStateUnknown{Key: tombstone.Key, Obj: deleted})
		} else {
			l.handler.OnDelete(deleted)
		}
	}
	deleted := objectOf(obj)
	report(l.inForm(deleted))
	if other, differs := l.rewritten(deleted); differs {
		report(other)
	}
}

// rewritten is that of the tiers. A handler of the typed form gets a second event for metadata that differs.
func (l *listener) rewritten(held client.Object) (_ client.Object, differs bool) {
	if l.form != typedForm {
		return held, false
	}
	return l.tiers.rewritten(held)
}

func (l *listener) inForm(held client.Object) client.Object {
	if l.form == metadataForm {
		// If the user's transform fails, the event still counts.
		if partial, err := l.tiers.metadataOf(held); err == nil {
			return partial
		}
	}
	return held
}

// bodyOf returns the body of one version in tier 1 if the handler takes it and it is at hand, and otherwise that version.
func (l *listener) bodyOf(partial client.Object) client.Object {
	warm := l.tiers.warm.Load()
	if l.form != typedForm || warm == nil || !l.tiers.isLabelled(partial) {
		return partial
	}
	if body, _ := warm.await(l.tiers.cache.life, partial); body != nil && body.GetResourceVersion() == partial.GetResourceVersion() {
		return body
	}
	return partial
}

// bodiesOf returns the two bodies of an update, or else its metadata. They count only if one replaced the
// other. Otherwise Reconcile may have read a version in between, which a comparison of the two would miss.
func (l *listener) bodiesOf(before, after client.Object) (client.Object, client.Object) {
	body, warm := l.bodyOf(after), l.tiers.warm.Load()
	switch {
	case body == after || warm == nil:
	case object.UpdateKind(before, after) == object.EventResync:
		return body, body
	default:
		if step := warm.replaced(before); step.next != nil && step.next.GetResourceVersion() == after.GetResourceVersion() {
			return step.body, body
		}
	}
	return before, after
}

// successor is a listener's handler on the informer of a widened kind. That reports all that follows
// its first list, so tier 1 reports only what came before. The methods that say which take a nil successor.
type successor struct {
	listener     *listener
	whole        cache.Informer
	registration handlerRegistration
	// listed holds the version of each object in the first list, by UID.
	listed sync.Map
	// later holds the UID of each object whose creation tier 1 has left to the informer.
	later   sync.Map
	hasLeft atomic.Bool
}

// join has the listener follow the informer of whole objects.
func (l *listener) join(ctx context.Context) (err error) {
	if l.successor.Load() != nil {
		return nil
	}
	s := &successor{listener: l}
	if s.whole, err = l.tiers.holder().GetInformer(object.WithMetadataSufficing(ctx, false), l.tiers.kind.New(), cache.BlockUntilSynced(false)); err != nil {
		return err
	}
	if s.registration, err = s.whole.AddEventHandler(s); err == nil {
		l.successor.Store(s)
	}
	return err
}

// leave undoes join, if there was one.
func (l *listener) leave() error {
	if s := l.successor.Load(); s != nil {
		s.hasLeft.Store(true)
		return s.whole.RemoveEventHandler(s.registration)
	}
	return nil
}

// OnAdd implements toolscache.ResourceEventHandler.
func (s *successor) OnAdd(obj any, isInInitialList bool) {
	if added := objectOf(obj); isInInitialList {
		s.listed.Store(added.GetUID(), added.GetResourceVersion())
	} else {
		s.listener.handler.OnAdd(s.listener.inForm(added), false)
	}
}

// OnUpdate implements toolscache.ResourceEventHandler.
func (s *successor) OnUpdate(before, after any) {
	s.listener.handler.OnUpdate(s.listener.inForm(objectOf(before)), s.listener.inForm(objectOf(after)))
}

// OnDelete implements toolscache.ResourceEventHandler.
func (s *successor) OnDelete(obj any) {
	s.listener.delete(obj)
}

// hasTakenOver waits for the first list, as a read does. Until then, an event of tier 1 may be ahead of the informer.
func (s *successor) hasTakenOver() bool {
	return s != nil && wait.PollUntilContextCancel(s.listener.tiers.cache.life, 5*time.Millisecond, true, func(context.Context) (bool, error) {
		return s.registration.HasSynced() || s.hasLeft.Load(), nil
	}) == nil && !s.hasLeft.Load()
}

func (s *successor) listedVersion(uid types.UID) (string, bool) {
	found, wasListed := s.listed.Load(uid)
	version, _ := found.(string)
	return version, wasListed
}

func (s *successor) reportsAdd(partial client.Object) bool {
	if !s.hasTakenOver() {
		return false
	}
	_, wasListed := s.listedVersion(partial.GetUID())
	if !wasListed {
		s.later.Store(partial.GetUID(), true)
	}
	return !wasListed
}

func (s *successor) reportsUpdate(before client.Object) bool {
	if !s.hasTakenOver() {
		return false
	}
	if version, wasListed := s.listedVersion(before.GetUID()); wasListed {
		return isCurrent(before.GetResourceVersion(), version)
	}
	_, isLater := s.later.Load(before.GetUID())
	return isLater || s.holds(before)
}

func (s *successor) reportsDelete(partial client.Object) bool {
	if !s.hasTakenOver() {
		return false
	}
	s.later.Delete(partial.GetUID())
	return s.holds(partial)
}

// holds reports whether the informer has an object now, and so will report what happens to it.
func (s *successor) holds(partial client.Object) bool {
	t := s.listener.tiers
	body := t.kind.New()
	return t.holder().Get(t.cache.life, client.ObjectKeyFromObject(partial), body) == nil && body.GetUID() == partial.GetUID()
}
