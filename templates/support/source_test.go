package support_test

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
	"sigs.k8s.io/controller-runtime/pkg/source"

	watches "github.com/predicategen/predicate-gen/templates/support"
)

// start starts src until the test ends.
func start(t *testing.T, src source.SyncingSource) *requests {
	t.Helper()
	running, stop := context.WithCancel(ctx)
	t.Cleanup(stop)
	queue := &requests{}
	must(t, src.Start(running, queue))
	return queue
}

func waitForSync(src source.SyncingSource, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return src.WaitForSync(limited)
}

func startSynced(t *testing.T, src source.SyncingSource) *requests {
	t.Helper()
	queue := start(t, src)
	must(t, waitForSync(src, time.Minute))
	return queue
}

// newChain returns a Deployment, a ReplicaSet and a Pod below the Widget ns/a.
func newChain() []client.Object {
	top := deployment("ns/a", controlledBy(widget("ns/a")))
	set := replicaSet("ns/a", controlledBy(top))
	return []client.Object{top, set, pod("ns/a", controlledBy(set))}
}

// settledChain starts WidgetOwnsPod's source on informers, and adds the chain
// of ns/a from the top down. Each link's event has been handled when it returns.
func settledChain(t *testing.T, server *apiServer, informers cache.Cache) (*requests, []client.Object) {
	t.Helper()
	queue, chain := startSynced(t, watches.WidgetOwnsPod().Source(informers)), newChain()
	for _, link := range chain {
		server.send(watch.Added, link)
		queue.await(t, "a new "+kindOf(link).Kind, "ns/a")
	}
	return queue, chain
}

func awaitCached(t *testing.T, reader client.Reader, obj client.Object, cached bool) {
	t.Helper()
	eventually(t, "the cache", func() bool { return (reader.Get(ctx, client.ObjectKeyFromObject(obj), copyOf(obj)) == nil) == cached })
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
	relation, a := watches.WidgetOwnsSecret(), widget("ns/a")
	child := owned(relation, a, secret("far/c"))
	server := newAPIServer(t, child)
	informers := server.startCache(t)
	queue := startSynced(t, relation.Source(informers))
	want(t, "children once synced", listed(relation.List(ctx, informers, a)), "far/c")
	queue.await(t, "the first list", "ns/a")

	child.Labels["unwatched"] = "x"
	server.send(watch.Modified, child, owned(relation, widget("ns/b"), secret("far/c")))
	queue.await(t, "an unwatched edit, then a move", "ns/a ns/b")

	server.deleteUnseen(child)
	queue.await(t, "a tombstone", "ns/b")
}

func TestSourceWaitsForEveryKind(t *testing.T) {
	for _, resource := range []string{"deployments", "replicasets", "pods"} {
		t.Run(resource, func(t *testing.T) {
			t.Parallel()
			relation, server := watches.WidgetOwnsPod(), newAPIServer(t, newChain()...)
			server.stall(resource)
			informers := server.startCache(t)
			patient, hasty := relation.Source(informers), relation.Source(informers)
			queue := start(t, patient) // A Start that blocked would never return.
			start(t, hasty)
			if err := waitForSync(hasty, 300*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("WaitForSync returned %v while %s were missing", err, resource)
			}
			want(t, "woken too early", queue.take(), "")

			server.stall("")
			must(t, waitForSync(patient, time.Minute))
			want(t, "children once synced", listed(relation.List(ctx, informers, widget("ns/a"))), "ns/a")
			queue.await(t, "the first lists", "ns/a ns/a ns/a")
		})
	}
}

func TestSourceRetriesItsStart(t *testing.T) {
	informers := &faultyCache{Cache: newAPIServer(t, newChain()...).startCache(t)}
	informers.failIndexes.Store(true)
	hasty := watches.WidgetOwnsPod().Source(informers)
	start(t, hasty)
	eventually(t, "a second attempt", func() bool { return informers.failures.Load() > 1 })
	wantError(t, waitForSync(hasty, 0), "no such kind yet")

	patient := watches.WidgetOwnsPod().Source(informers)
	queue, before := start(t, patient), informers.failures.Load()
	eventually(t, "a failed attempt", func() bool { return informers.failures.Load() > before })
	informers.failIndexes.Store(false)
	must(t, waitForSync(patient, time.Minute))
	queue.await(t, "the first lists", "ns/a ns/a ns/a")
}

func TestSourceStartsOnce(t *testing.T) {
	server := newAPIServer(t, secret("ns/stranger"))
	src := watches.WidgetOwnsSecret().Source(server.startCache(t))
	wantError(t, src.WaitForSync(ctx), "not started")
	queue := startSynced(t, src)
	wantError(t, src.Start(ctx, queue), "already started")

	for range 20 {
		must(t, waitForSync(src, 0))
	}
	server.send(watch.Added, secret("ns/c", controlledBy(widget("ns/a"))))
	queue.await(t, "a child after a late WaitForSync", "ns/a")
}

func TestALinkThatIsCachedLateWakesTheOwner(t *testing.T) {
	server := newAPIServer(t, pod("ns/stranger"))
	informers := server.startCache(t)
	queue, chain := startSynced(t, watches.WidgetOwnsPod().Source(informers)), newChain()
	for _, link := range []client.Object{chain[2], chain[1]} {
		server.send(watch.Added, link)
		awaitCached(t, informers, link, true)
	}
	want(t, "woken without the Deployment", queue.take(), "")
	server.send(watch.Added, chain[0])
	eventually(t, "the owner", func() bool { return strings.HasPrefix(queue.take(), "ns/a") })
	want(t, "its Pods", listed(watches.WidgetOwnsPod().List(ctx, informers, widget("ns/a"))), "ns/a")
}

func TestALinkThatGoesWakesTheOwner(t *testing.T) {
	for level, name := range []string{"Deployment", "ReplicaSet"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newAPIServer(t, pod("ns/stranger"))
			informers := server.startCache(t)
			queue, chain := settledChain(t, server, informers)
			server.send(watch.Modified, terminating(chain[level]))
			queue.await(t, "a terminating link", "ns/a")
			server.send(watch.Deleted, chain[level])
			queue.await(t, "a deleted link", "ns/a")
			want(t, "its Pods", listed(watches.WidgetOwnsPod().List(ctx, informers, widget("ns/a"))), "")
		})
	}
}

func TestOnlyOwnerChangesOfALinkCount(t *testing.T) {
	server := newAPIServer(t, pod("ns/stranger"))
	queue, chain := settledChain(t, server, server.startCache(t))
	relabelled := copyOf(chain[0])
	relabelled.SetLabels(map[string]string{"tier": "web"})
	relabelled.SetGeneration(2)
	server.send(watch.Modified, relabelled, owned(watches.WidgetOwnsDeployment(), widget("far/b"), deployment("ns/a")))
	queue.await(t, "an edit, then a move", "far/b ns/a")

	server.send(watch.Modified, replicaSet("ns/a"))
	queue.await(t, "an orphaned ReplicaSet", "far/b")
}

func TestSourceRetriesAFailedRead(t *testing.T) {
	server := newAPIServer(t, pod("ns/stranger"))
	informers := &faultyCache{Cache: server.startCache(t)}
	queue, chain := settledChain(t, server, informers)

	// More failures than events show retries, and a later event shows that they do not hold the informer.
	informers.failReads.Store(true)
	running := chain[2].(*corev1.Pod)
	running.Status.Phase = corev1.PodRunning
	server.send(watch.Modified, running)
	eventually(t, "retries", func() bool { return informers.failures.Load() > 4 })
	server.send(watch.Added, deployment("ns/b", controlledBy(widget("ns/b"))))
	queue.await(t, "an event that needs no read", "ns/b")

	informers.failReads.Store(false)
	queue.await(t, "the retry", "ns/a")
}

func TestSourceLeavesNoGoroutine(t *testing.T) {
	sourceGoroutines := func() int {
		stacks := make([]byte, 1<<22)
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "/support.(*relationSource).Start")
	}
	for _, stalled := range []string{"", "pods"} {
		server := newAPIServer(t, newChain()...)
		server.stall(stalled)
		informers := &faultyCache{Cache: server.startCache(t)}
		informers.failReads.Store(true)
		src := watches.WidgetOwnsPod().Source(informers)
		running, stop := context.WithCancel(ctx)
		must(t, src.Start(running, &requests{}))
		eventually(t, "the source to work", func() bool { return sourceGoroutines() > 0 && (stalled != "" || informers.failures.Load() > 2) })
		stop()
		must(t, src.WaitForSync(running))
		eventually(t, "the goroutines to end", func() bool { return sourceGoroutines() == 0 })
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
	server := newAPIServer(t, widget("ns/a"))
	informers := &lateKindCache{Cache: server.startCache(t)}
	queue := startSynced(t, watches.WidgetOwnsConfigMap().AsOptional().Source(informers))

	child := configMap("ns/c", controlledBy(widget("ns/a")))
	server.send(watch.Added, child)
	awaitCached(t, informers, child, true)
	server.send(watch.Deleted, child)
	awaitCached(t, informers, child, false)
	informers.installed.Store(true)
	queue.await(t, "the owner of the child that went unwatched", "ns/a")
}
