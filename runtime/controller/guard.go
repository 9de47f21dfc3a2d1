package controller

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
)

// maxCatchUp bounds the wait for the cache to show a subject's last write. If the
// API server cannot say which write that is, another reconcile comes after recheck.
const maxCatchUp, recheck = 30 * time.Second, 5 * time.Second

// guard stands between the queue and Reconcile, and keeps two promises.
//
// A subject that fails only= or when= is reconciled only for an event of its own.
//
// A reconcile that may have missed an earlier one's write of the subject is followed by one
// that sees it. The write's event is dropped, and nothing says who made it. So a dropped update
// passes after all if two reconciles have begun since the cache was last known to be current.
// The reconcile that follows waits until the cache has what the API server has. It is then
// the only one whose writes can be on their way, so those are dropped, and all comes to rest.
type guard struct {
	setup *Setup
	// matches is nil if every subject is reconciled.
	matches func(client.Object) bool

	mu       sync.Mutex
	subjects map[types.NamespacedName]*subject
}

// subject is what a guard knows of one object.
type subject struct {
	// begun counts reconciles, up to two, from the last one that saw every earlier write.
	begun int
	// suspect says that the next reconcile must see every earlier write. It waits
	// until the cache has the version awaited, but not past the deadline.
	suspect  bool
	awaited  string
	deadline time.Time
	// passed says that an event of the subject itself is yet to be reconciled,
	// and skipped that another request was turned away.
	passed, skipped bool
	// retrying says that another reconcile will come after a delay, which no dropped update may cut short.
	retrying bool
}

// with changes what is known of a subject.
func (g *guard) with(key types.NamespacedName, change func(*subject)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	known := cmp.Or(g.subjects[key], &subject{})
	change(known)
	if g.subjects[key] = known; *known == (subject{}) {
		delete(g.subjects, key)
	}
}

// passed notes an event of the subject that is about to enqueue it.
func (g *guard) passed(key types.NamespacedName) {
	g.with(key, func(s *subject) { s.passed = g.matches != nil })
}

// dropped notes an update of a subject that its predicate dropped, and reports whether a reconcile is owed all the same.
func (g *guard) dropped(before, after client.Object) (isOwed bool) {
	if object.IsNil(after) || object.UpdateKind(before, after) == object.EventResync {
		return false
	}
	isAside := g.matches != nil && !g.matches(after)
	g.with(client.ObjectKeyFromObject(after), func(s *subject) {
		if isOwed = s.awaited != "" && !object.IsOlder(after.GetResourceVersion(), s.awaited); !isAside {
			isOwed = isOwed || s.skipped || s.begun > 1 && !s.suspect && !s.retrying
			s.suspect, s.skipped = s.begun > 1, false
		}
	})
	return isOwed
}

// deleted forgets a subject, unless it is back, or its deletion is yet to be reconciled.
func (g *guard) deleted(key types.NamespacedName) {
	g.with(key, func(s *subject) {
		if g.setup.IsGone(context.Background(), key) {
			*s = subject{passed: s.passed}
		}
	})
}

// around returns a reconciler that calls next for the requests that g admits.
func (g *guard) around(next reconcile.Reconciler) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (result reconcile.Result, err error) {
		key := request.NamespacedName
		was, isBlind := g.prepare(ctx, key)
		admitted, exists, passed := g.admit(ctx, key, was)
		if !admitted {
			g.setup.Guarded(key)
			return reconcile.Result{Requeue: was.retrying}, nil //nolint:staticcheck // Nothing else keeps the count of failures.
		}
		failed, requeued := true, false // They stay so after a panic.
		defer func() {
			g.with(key, func(s *subject) {
				s.passed = s.passed || failed && passed // The retry is for the same event.
				if s.retrying = failed || requeued; s.suspect && was.retrying && !s.retrying {
					g.setup.Guarded(key)
					g.setup.Enqueue(key)
				}
			})
			if !exists {
				g.deleted(key)
			}
		}()
		if result, err = next.Reconcile(ctx, request); err == nil && isBlind {
			result.RequeueAfter = min(cmp.Or(result.RequeueAfter, recheck), recheck)
		}
		failed = err != nil && !errors.Is(err, reconcile.TerminalError(nil))
		requeued = err == nil && (isBlind || result.Requeue && result.RequeueAfter == 0) //nolint:staticcheck // Reconcilers still set it.
		return result, err
	})
}

// prepare returns what is known of a subject, with the version that its reconcile must see, and whether that could not be learnt.
func (g *guard) prepare(ctx context.Context, key types.NamespacedName) (was subject, isBlind bool) {
	g.with(key, func(s *subject) { was = *s })
	// No reconcile follows that of a subject that is set aside, so that one must be current itself.
	cached := g.setup.Kind.New()
	isLast := was.passed && was.begun > 0 && g.setup.Manager.GetCache().Get(ctx, key, cached) == nil && !g.matches(cached)
	if was.awaited != "" || !isLast && (!was.suspect || was.retrying) {
		return was, false
	}
	version, err := g.liveVersion(ctx, key)
	if was.awaited, was.deadline = version, time.Now().Add(maxCatchUp); err != nil {
		was.retrying = true
		object.Log(ctx).Error(err, "Cannot tell whether the cache has the object's last write, so it will be reconciled again")
	}
	return was, err != nil
}

// admit reports whether a request may reach Reconcile now, whether its subject is cached, and whether it is for an event of that subject.
func (g *guard) admit(ctx context.Context, key types.NamespacedName, was subject) (admitted, exists, passed bool) {
	// The cache is read under the lock, so the update that ends a pause or a wait finds what is noted here.
	g.with(key, func(s *subject) {
		cached := g.setup.Kind.New()
		exists, passed = g.setup.Manager.GetCache().Get(ctx, key, cached) == nil, s.passed
		switch isBehind := exists && object.IsOlder(cached.GetResourceVersion(), was.awaited); {
		case exists && !passed && g.matches != nil && !g.matches(cached):
			*s = subject{begun: s.begun, skipped: true}
			g.setup.causes.take(key)
		case isBehind && time.Now().Before(was.deadline):
			s.awaited, s.deadline = was.awaited, was.deadline
			time.AfterFunc(time.Second, func() { g.remind(key) })
		case was.awaited != "" && !isBehind:
			admitted, *s = true, subject{begun: 1}
		default: // A suspicion that has just arisen is left for the request that it has enqueued.
			admitted, *s = true, subject{begun: min(s.begun+1, 2), suspect: s.suspect && !was.suspect && !was.retrying, retrying: was.retrying}
		}
	})
	return admitted, exists, passed
}

// remind enqueues a subject that still waits for the cache, in case a filter hides the update that ends the wait.
func (g *guard) remind(key types.NamespacedName) {
	g.with(key, func(s *subject) {
		if s.awaited != "" {
			g.setup.Enqueue(key)
		}
	})
}

// liveVersion returns a subject's resourceVersion on the API server, or "" if it is
// gone. It lists the one name, since a role that can fill a cache may lack get.
func (g *guard) liveVersion(ctx context.Context, key types.NamespacedName) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, maxCatchUp)
	defer cancel()
	kind := *g.setup.Kind
	kind.GVK, _ = apiutil.GVKForObject(kind.Object, g.setup.Manager.GetScheme()) // The builder has found it.
	found, err := index.ListObjects[client.Object](ctx, g.setup.Manager.GetAPIReader(), kind.AsMetadata(),
		client.InNamespace(key.Namespace), client.MatchingFields{"metadata.name": key.Name})
	for _, obj := range found {
		if obj.GetName() == key.Name { // An aggregated API may ignore the selector.
			return obj.GetResourceVersion(), nil
		}
	}
	return "", err
}
