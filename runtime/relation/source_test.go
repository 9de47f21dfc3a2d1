package relation_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

// newChain returns a Deployment, a ReplicaSet and a Pod below the Widget ns/a.
func newChain() []client.Object {
	top := Deployment("ns/a", ControlledBy(Widget("ns/a")))
	set := ReplicaSet("ns/a", ControlledBy(top))
	return []client.Object{top, set, Pod("ns/a", ControlledBy(set))}
}

// settledChain starts WidgetOwnsPod's source on informers, and adds the chain
// of ns/a from the top down. Each link's event has been handled when it returns.
func settledChain(t *testing.T, server *APIServer, informers cache.Cache) (*Requests, []client.Object) {
	t.Helper()
	queue, chain := StartSynced(t, watches.WidgetOwnsPod().Source(informers)), newChain()
	for _, link := range chain {
		server.Send(watch.Added, link)
		queue.Await(t, "a new "+KindOf(link).Kind, "ns/a")
	}
	return queue, chain
}

// faultyCache fails reads or registrations on demand.
type faultyCache struct {
	cache.Cache
	failReads, failIndexes atomic.Bool
	failures               atomic.Int32
}

func (c *faultyCache) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	if c.failReads.Load() {
		c.failures.Add(1)
		return errors.New("out of order")
	}
	return c.Cache.Get(ctx, key, obj, opts...)
}

func (c *faultyCache) IndexField(ctx context.Context, obj client.Object, name string, keys client.IndexerFunc) error {
	if c.failIndexes.Load() {
		c.failures.Add(1)
		return errors.New("no such kind yet")
	}
	return c.Cache.IndexField(ctx, obj, name, keys)
}

func TestSourceIsTheCompleteWatch(t *testing.T) {
	relation, a := watches.WidgetOwnsSecret(), Widget("ns/a")
	child := Owned(relation, a, Secret("far/c"))
	server := NewAPIServer(t, child)
	informers := server.StartCache(t)
	queue := StartSynced(t, relation.Source(informers))
	Want(t, "children once synced", Listed(relation.List(ctx, informers, a)), "far/c")
	queue.Await(t, "the first list", "ns/a")

	child.Labels["unwatched"] = "x"
	server.Send(watch.Modified, child, Owned(relation, Widget("ns/b"), Secret("far/c")))
	queue.Await(t, "an unwatched edit, then a move", "ns/a ns/b")

	server.DeleteUnseen(child)
	queue.Await(t, "a tombstone", "ns/b")
}

func TestSourceWaitsForEveryKind(t *testing.T) {
	for _, resource := range []string{"deployments", "replicasets", "pods"} {
		t.Run(resource, func(t *testing.T) {
			t.Parallel()
			relation, server := watches.WidgetOwnsPod(), NewAPIServer(t, newChain()...)
			server.Stall(resource)
			informers := server.StartCache(t)
			patient, hasty := relation.Source(informers), relation.Source(informers)
			queue := Start(t, patient) // A Start that blocked would never return.
			Start(t, hasty)
			if err := WaitForSync(hasty, 300*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("WaitForSync returned %v while %s were missing", err, resource)
			}
			Want(t, "woken too early", queue.Take(), "")

			server.Stall("")
			Must(t, WaitForSync(patient, time.Minute))
			Want(t, "children once synced", Listed(relation.List(ctx, informers, Widget("ns/a"))), "ns/a")
			queue.Await(t, "the first lists", "ns/a ns/a ns/a")
		})
	}
}

func TestSourceRetriesItsStart(t *testing.T) {
	informers := &faultyCache{Cache: NewAPIServer(t, newChain()...).StartCache(t)}
	informers.failIndexes.Store(true)
	hasty := watches.WidgetOwnsPod().Source(informers)
	Start(t, hasty)
	Eventually(t, "a second attempt", func() bool { return informers.failures.Load() > 1 })
	WantError(t, WaitForSync(hasty, 0), "no such kind yet")

	patient := watches.WidgetOwnsPod().Source(informers)
	queue, before := Start(t, patient), informers.failures.Load()
	Eventually(t, "a failed attempt", func() bool { return informers.failures.Load() > before })
	informers.failIndexes.Store(false)
	Must(t, WaitForSync(patient, time.Minute))
	queue.Await(t, "the first lists", "ns/a ns/a ns/a")
}

func TestSourceStartsOnce(t *testing.T) {
	server := NewAPIServer(t, Secret("ns/stranger"))
	src := watches.WidgetOwnsSecret().Source(server.StartCache(t))
	WantError(t, src.WaitForSync(ctx), "not started")
	queue := StartSynced(t, src)
	WantError(t, src.Start(ctx, queue), "already started")

	for range 20 {
		Must(t, WaitForSync(src, 0))
	}
	server.Send(watch.Added, Secret("ns/c", ControlledBy(Widget("ns/a"))))
	queue.Await(t, "a child after a late WaitForSync", "ns/a")
}

func TestALinkThatIsCachedLateWakesTheOwner(t *testing.T) {
	server := NewAPIServer(t, Pod("ns/stranger"))
	informers := server.StartCache(t)
	queue, chain := StartSynced(t, watches.WidgetOwnsPod().Source(informers)), newChain()
	for _, link := range []client.Object{chain[2], chain[1]} {
		server.Send(watch.Added, link)
		AwaitCached(t, informers, link, true)
	}
	Want(t, "woken without the Deployment", queue.Take(), "")
	server.Send(watch.Added, chain[0])
	Eventually(t, "the owner", func() bool { return strings.HasPrefix(queue.Take(), "ns/a") })
	Want(t, "its Pods", Listed(watches.WidgetOwnsPod().List(ctx, informers, Widget("ns/a"))), "ns/a")
}

func TestALinkThatGoesWakesTheOwner(t *testing.T) {
	for level, name := range []string{"Deployment", "ReplicaSet"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := NewAPIServer(t, Pod("ns/stranger"))
			informers := server.StartCache(t)
			queue, chain := settledChain(t, server, informers)
			server.Send(watch.Modified, Terminating(chain[level]))
			queue.Await(t, "a terminating link", "ns/a")
			server.Send(watch.Deleted, chain[level])
			queue.Await(t, "a deleted link", "ns/a")
			Want(t, "its Pods", Listed(watches.WidgetOwnsPod().List(ctx, informers, Widget("ns/a"))), "")
		})
	}
}

func TestOnlyOwnerChangesOfALinkCount(t *testing.T) {
	server := NewAPIServer(t, Pod("ns/stranger"))
	queue, chain := settledChain(t, server, server.StartCache(t))
	relabelled := CopyOf(chain[0])
	relabelled.SetLabels(map[string]string{"tier": "web"})
	relabelled.SetGeneration(2)
	server.Send(watch.Modified, relabelled, Owned(watches.WidgetOwnsDeployment(), Widget("far/b"), Deployment("ns/a")))
	queue.Await(t, "an edit, then a move", "far/b ns/a")

	server.Send(watch.Modified, ReplicaSet("ns/a"))
	queue.Await(t, "an orphaned ReplicaSet", "far/b")
}

func TestSourceRetriesAFailedRead(t *testing.T) {
	server := NewAPIServer(t, Pod("ns/stranger"))
	informers := &faultyCache{Cache: server.StartCache(t)}
	queue, chain := settledChain(t, server, informers)

	// More failures than events show retries, and a later event shows that they do not hold the informer.
	informers.failReads.Store(true)
	running := chain[2].(*corev1.Pod)
	running.Status.Phase = corev1.PodRunning
	server.Send(watch.Modified, running)
	Eventually(t, "retries", func() bool { return informers.failures.Load() > 4 })
	server.Send(watch.Added, Deployment("ns/b", ControlledBy(Widget("ns/b"))))
	queue.Await(t, "an event that needs no read", "ns/b")

	informers.failReads.Store(false)
	queue.Await(t, "the retry", "ns/a")
}

func TestSourceLeavesNoGoroutine(t *testing.T) {
	sourceGoroutines := func() int {
		stacks := make([]byte, 1<<22)
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "/relation.(*Source).Start")
	}
	for _, stalled := range []string{"", "pods"} {
		server := NewAPIServer(t, newChain()...)
		server.Stall(stalled)
		informers := &faultyCache{Cache: server.StartCache(t)}
		informers.failReads.Store(true)
		src := watches.WidgetOwnsPod().Source(informers)
		running, stop := context.WithCancel(ctx)
		Must(t, src.Start(running, &Requests{}))
		Eventually(t, "the source to work", func() bool { return sourceGoroutines() > 0 && (stalled != "" || informers.failures.Load() > 2) })
		stop()
		Must(t, src.WaitForSync(running))
		Eventually(t, "the goroutines to end", func() bool { return sourceGoroutines() == 0 })
	}
}

// lateKindCache knows no ConfigMaps, as if their CRD were missing. Reads, as Reconcile makes them, find the kind first.
type lateKindCache struct {
	cache.Cache
	installed atomic.Bool
}

func (c *lateKindCache) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	if _, late := obj.(*corev1.ConfigMap); late && !c.installed.Load() {
		return nil, &apimeta.NoKindMatchError{}
	}
	return c.Cache.GetInformer(ctx, obj, opts...)
}

func TestAnOptionalWatchMakesUpForWhatCameBeforeIt(t *testing.T) {
	server := NewAPIServer(t, Widget("ns/a"))
	informers := &lateKindCache{Cache: server.StartCache(t)}
	queue := StartSynced(t, watches.WidgetOwnsOptionalConfigMap().Source(informers))

	child := ConfigMap("ns/c", ControlledBy(Widget("ns/a")))
	server.Send(watch.Added, child)
	AwaitCached(t, informers, child, true)
	server.Send(watch.Deleted, child)
	AwaitCached(t, informers, child, false)
	informers.installed.Store(true)
	queue.Await(t, "the owner of the child that went unwatched", "ns/a")
}
