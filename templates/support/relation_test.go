package support_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

func naming(key, secret string) *testapi.Widget {
	referrer := widget(key)
	referrer.Spec.Secret = secret
	return referrer
}

func labelled[T client.Object](obj T, key, value string) T {
	obj.SetLabels(map[string]string{key: value})
	return obj
}

func except(name string) predicate.Predicate {
	return predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetName() != name })
}

func TestFilterAndAfterMakeCopies(t *testing.T) {
	a := widget("ns/a")
	server := newAPIServer(t, naming("ns/x", "x"), naming("ns/y", "y"), naming("ns/z", "z"))
	informers := server.startCache(t)
	owns, refs := watches.WidgetOwnsSecret(), watches.WidgetRefsSecret()
	filteredOwns := startSynced(t, owns.Filter(except("x")).Filter(nil).Filter(except("y")).After(time.Minute).Source(informers))
	filteredRefs := startSynced(t, refs.After(time.Second).Filter(except("x")).Source(informers))
	plainOwns := startSynced(t, owns.Source(informers))

	for _, change := range []watch.EventType{watch.Added, watch.Deleted} {
		server.send(change, secret("ns/x", controlledBy(a)), secret("ns/y", controlledBy(a)), secret("ns/z", controlledBy(a)))
		plainOwns.await(t, "the original", "ns/a ns/a ns/a")
		filteredOwns.await(t, "the owner", "ns/a+1m0s")
		filteredRefs.await(t, "the referrers", "ns/y+1s ns/z+1s")
	}

	var reason watches.Reason
	owns.Filter(except("x")).Predicate().Observe(func(d watches.Decision[*corev1.Secret]) { reason = d.Reason }).Delete(event.DeleteEvent{Object: secret("ns/x")})
	want(t, "the reason", reason, watches.ReasonNotSelected)
}

func TestMapFunc(t *testing.T) {
	owns, refs := watches.WidgetOwnsSharedConfigMap(), watches.WidgetRefsSecret()
	a, b := sharedBy(widget("ns/a")), sharedBy(widget("ns/b"))
	want(t, "owners", fmt.Sprint(owns.MapFunc(nil)(ctx, configMap("ns/c", b, a, b))), "[ns/b ns/a]")
	want(t, "nil", len(owns.MapFunc(nil)(ctx, nil)), 0)
	reader := fakeCluster(naming("ns/a", "tls"), naming("ns/b", "other")).WithIndex(widget(""), refs.IndexName(), refs.IndexFunc()).Build()
	want(t, "referrers", fmt.Sprint(refs.MapFunc(reader)(ctx, secret("ns/tls"))), "[ns/a]")
}

func TestToTargetsWakesTheOldAndTheNewTarget(t *testing.T) {
	server := newAPIServer(t, naming("ns/a", "first"))
	queue := startSynced(t, watches.WidgetRefsSecret().ToTargets().Source(server.startCache(t)))
	queue.await(t, "the first list", "ns/first")
	server.send(watch.Modified, naming("ns/a", "second"))
	queue.await(t, "an edit", "ns/first ns/second")
}

// toLabel returns a mapping's function that wakes the names in a label, and fails for as long as outage is set.
func toLabel[T client.Object](outage *atomic.Bool) func(context.Context, client.Reader, T) ([]types.NamespacedName, error) {
	return func(_ context.Context, _ client.Reader, obj T) (keys []types.NamespacedName, _ error) {
		if outage.Load() {
			return []types.NamespacedName{{Name: "beside-the-error"}}, errors.New("out of order")
		}
		for _, name := range strings.Split(obj.GetLabels()["to"], ".") {
			keys = append(keys, types.NamespacedName{Name: name})
		}
		return keys, nil
	}
}

func TestAMappingKeepsTheOrderOfItsKeys(t *testing.T) {
	loose := &unstructured.Unstructured{}
	loose.SetGroupVersionKind(kindOf(secret("")))
	for _, mapping := range []watches.Relation{
		watches.NewMapping(secret(""), toLabel[*corev1.Secret](&atomic.Bool{})),
		watches.NewMapping(loose, toLabel[*unstructured.Unstructured](&atomic.Bool{})),
	} {
		queue := startSynced(t, mapping.Source(newAPIServer(t, labelled(secret("ns/s"), "to", "c.a.c.b")).startCache(t)))
		eventually(t, "the keys in order", func() bool {
			queue.mu.Lock()
			defer queue.mu.Unlock()
			return fmt.Sprint(queue.keys) == "[c a b]"
		})
	}
	wantError(t, watches.NewMapping[*corev1.Secret](nil, nil).Source(newAPIServer(t).startCache(t)).Start(ctx, &requests{}), "pass both to NewMapping")
}

// awaitAll waits until each key has been enqueued, whatever else has.
func (q *requests) awaitAll(t *testing.T, keys ...string) {
	t.Helper()
	missing := map[string]bool{}
	for _, key := range keys {
		missing[key] = true
	}
	eventually(t, fmt.Sprintf("%d keys, such as %s", len(keys), keys[0]), func() bool {
		for _, key := range strings.Fields(q.take()) {
			delete(missing, key)
		}
		return len(missing) == 0
	})
}

func TestAMappingRetriesEveryState(t *testing.T) {
	var outage atomic.Bool
	outage.Store(true)
	server := newAPIServer(t, labelled(secret("ns/s"), "to", "a"))
	informers := server.startCache(t)
	queue := startSynced(t, watches.NewMapping(secret(""), toLabel[*corev1.Secret](&outage)).Source(informers))
	server.send(watch.Modified, labelled(secret("ns/s"), "to", "b"), labelled(secret("ns/s"), "to", "c"))
	server.send(watch.Added, secret("ns/last"))
	awaitCached(t, informers, secret("ns/last"), true)
	queue.awaitAll(t, "beside-the-error")
	outage.Store(false)
	queue.awaitAll(t, "a", "b", "c")
}

func TestAMappingWaitsForWhatItReads(t *testing.T) {
	server := newAPIServer(t, labelled(secret("ns/s"), "to", "a"))
	server.stall("pods")
	src := watches.NewMapping(secret(""), toLabel[*corev1.Secret](&atomic.Bool{})).Reads(pod("")).Source(server.startCache(t))
	queue := start(t, src)
	wantError(t, waitForSync(src, 500*time.Millisecond), "the cache of Pod")
	want(t, "woken too early", queue.take(), "")
}

// TestMoreFailuresThanTheBacklogHolds fails the lookups of more objects than are kept for a retry.
func TestMoreFailuresThanTheBacklogHolds(t *testing.T) {
	const failures = 5000
	var names []string
	objects := []client.Object{widget("ns/a"), widget("ns/b")}
	for i := range failures {
		names = append(names, fmt.Sprint("n", i))
		objects = append(objects, labelled(secret("ns/"+names[i]), "to", names[i]))
	}
	informers := newAPIServer(t, objects...).startCache(t)
	var outage atomic.Bool
	outage.Store(true)
	mapping := watches.NewMapping(secret(""), toLabel[*corev1.Secret](&outage))

	sources := watches.WidgetController().Watch(mapping).Sources(informers)
	startSynced(t, sources[len(sources)-1].(source.SyncingSource)).awaitAll(t, "ns/a", "ns/b")

	alone := startSynced(t, mapping.Source(informers))
	alone.awaitAll(t, "beside-the-error")
	outage.Store(false)
	alone.awaitAll(t, names...)
}

func TestWatchReplacesAndWithoutRemoves(t *testing.T) {
	informers := newAPIServer(t, naming("ns/a", "tls"), secret("ns/tls")).startCache(t)
	all := len(watches.WidgetController().Sources(informers))
	mapping := watches.NewMapping(pod(""), toLabel[*corev1.Pod](&atomic.Bool{}))
	other := watches.NewMapping(pod(""), toLabel[*corev1.Pod](&atomic.Bool{}))
	sources := watches.WidgetController().
		Watch(watches.WidgetRefsSecret().After(time.Hour), mapping, other, mapping.After(time.Hour), nil).
		Without(watches.WidgetOwnsPod().After(time.Hour), other, other, nil).Sources(informers)

	want(t, "sources", len(sources), all)
	want(t, "the last two", fmt.Sprint(sources[all-2:]), "[Widget refers to Secret Mapping of Pod]")
	startSynced(t, sources[all-2].(source.SyncingSource)).await(t, "the replacement", "ns/a+1h0m0s")
}

func TestARelationOfAnotherKindIsRefused(t *testing.T) {
	sources := watches.WidgetController().Watch(watches.FleetOwnsPod()).Sources(newAPIServer(t).startCache(t))
	wantError(t, sources[len(sources)-1].Start(ctx, &requests{}), "it wakes each *testapi.Fleet, and this is a controller of *testapi.Widget")
}
