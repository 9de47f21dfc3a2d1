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

// maxCatchUp bounds the wait for the cache to show a subject's last write.
const maxCatchUp = 30 * time.Second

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
	if object.IsNil(after) || object.UpdateKind(before, after) == object.EventResync || g.matches != nil && !g.matches(after) {
		return false
	}
	g.with(client.ObjectKeyFromObject(after), func(s *subject) {
		endsWait := s.awaited != "" && !object.IsOlder(after.GetResourceVersion(), s.awaited)
		isOwed = s.skipped || s.begun > 1 && !s.suspect || endsWait
		s.suspect, s.skipped = s.begun > 1, false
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
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		key := request.NamespacedName
		admitted, exists, passed := g.admit(ctx, key)
		if !admitted {
			if g.setup.Guarded != nil {
				g.setup.Guarded(key)
			}
			return reconcile.Result{}, nil
		}
		willRetry := true // It stays so after a panic.
		defer func() {
			if willRetry && passed {
				g.passed(key) // The retry is for the same event.
			}
			if !exists {
				g.deleted(key)
			}
		}()
		result, err := next.Reconcile(ctx, request)
		willRetry = err != nil && !errors.Is(err, reconcile.TerminalError(nil))
		return result, err
	})
}

// admit reports whether a request may reach Reconcile now, whether its subject is cached, and whether it is for an event of that subject.
func (g *guard) admit(ctx context.Context, key types.NamespacedName) (admitted, exists, passed bool) {
	var was subject
	if g.with(key, func(s *subject) { was = *s }); was.suspect && was.awaited == "" {
		was.awaited, was.deadline = g.liveVersion(ctx, key), time.Now().Add(maxCatchUp)
	}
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
			admitted, *s = true, subject{begun: min(s.begun+1, 2), suspect: s.suspect && !was.suspect}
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

// liveVersion returns a subject's resourceVersion on the API server, or "" if it cannot
// tell. It lists the one name, since a role that can fill a cache may lack get.
func (g *guard) liveVersion(ctx context.Context, key types.NamespacedName) string {
	ctx, cancel := context.WithTimeout(ctx, maxCatchUp)
	defer cancel()
	kind := *g.setup.Kind
	kind.GVK, _ = apiutil.GVKForObject(kind.Object, g.setup.Manager.GetScheme()) // The builder has found it.
	found, err := index.ListObjects[client.Object](ctx, g.setup.Manager.GetAPIReader(), kind.AsMetadata(),
		client.InNamespace(key.Namespace), client.MatchingFields{"metadata.name": key.Name})
	if err != nil || len(found) != 1 {
		return ""
	}
	return found[0].GetResourceVersion()
}
