package relation_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/source"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

var ctx = context.Background()

func TestFilterAndAfterMakeCopies(t *testing.T) {
	a := Widget("ns/a")
	server := NewAPIServer(t, Naming("ns/x", "x"), Naming("ns/y", "y"), Naming("ns/z", "z"))
	informers := server.StartCache(t)
	owns, refs := watches.WidgetOwnsSecret(), watches.WidgetRefsSecret()
	filteredOwns := StartSynced(t, owns.Filter(Except("x")).Filter(nil).Filter(Except("y")).After(time.Minute).Source(informers))
	filteredRefs := StartSynced(t, refs.After(time.Second).Filter(Except("x")).Source(informers))
	plainOwns := StartSynced(t, owns.Source(informers))

	for _, change := range []watch.EventType{watch.Added, watch.Deleted} {
		server.Send(change, Secret("ns/x", ControlledBy(a)), Secret("ns/y", ControlledBy(a)), Secret("ns/z", ControlledBy(a)))
		plainOwns.Await(t, "the original", "ns/a ns/a ns/a")
		filteredOwns.Await(t, "the owner", "ns/a+1m0s")
		filteredRefs.Await(t, "the referrers", "ns/y+1s ns/z+1s")
	}

	var reason watches.Reason
	owns.Filter(Except("x")).Predicate().Observe(func(d watches.Decision[*corev1.Secret]) { reason = d.Reason }).Delete(event.DeleteEvent{Object: Secret("ns/x")})
	Want(t, "the reason", reason, watches.ReasonNotSelected)
}

func TestMapFunc(t *testing.T) {
	owns, refs := watches.WidgetOwnsSharedConfigMap(), watches.WidgetRefsSecret()
	a, b := SharedBy(Widget("ns/a")), SharedBy(Widget("ns/b"))
	Want(t, "owners", fmt.Sprint(owns.MapFunc(nil)(ctx, ConfigMap("ns/c", b, a, b))), "[ns/b ns/a]")
	Want(t, "nil", len(owns.MapFunc(nil)(ctx, nil)), 0)
	reader := FakeCluster(Naming("ns/a", "tls"), Naming("ns/b", "other")).WithIndex(Widget(""), refs.IndexName(), refs.IndexFunc()).Build()
	Want(t, "referrers", fmt.Sprint(refs.MapFunc(reader)(ctx, Secret("ns/tls"))), "[ns/a]")
}

func TestAMappingKeepsTheOrderOfItsKeys(t *testing.T) {
	loose := &unstructured.Unstructured{}
	loose.SetGroupVersionKind(KindOf(Secret("")))
	for _, mapping := range []watches.Relation{
		watches.NewMapping(Secret(""), ToLabel[*corev1.Secret](&atomic.Bool{})),
		watches.NewMapping(loose, ToLabel[*unstructured.Unstructured](&atomic.Bool{})),
	} {
		queue := StartSynced(t, mapping.Source(NewAPIServer(t, Labelled(Secret("ns/s"), "to", "c.a.c.b")).StartCache(t)))
		Eventually(t, "the keys in order", func() bool { return queue.InOrder() == "c a b" })
	}
	WantError(t, watches.NewMapping[*corev1.Secret](nil, nil).Source(NewAPIServer(t).StartCache(t)).Start(ctx, &Requests{}), "pass both to NewMapping")
}

func TestAMappingRetriesEveryState(t *testing.T) {
	var outage atomic.Bool
	outage.Store(true)
	server := NewAPIServer(t, Labelled(Secret("ns/s"), "to", "a"))
	informers := server.StartCache(t)
	queue := StartSynced(t, watches.NewMapping(Secret(""), ToLabel[*corev1.Secret](&outage)).Source(informers))
	server.Send(watch.Modified, Labelled(Secret("ns/s"), "to", "b"), Labelled(Secret("ns/s"), "to", "c"))
	server.Send(watch.Added, Secret("ns/last"))
	AwaitCached(t, informers, Secret("ns/last"), true)
	queue.AwaitAll(t, "beside-the-error")
	outage.Store(false)
	queue.AwaitAll(t, "a", "b", "c")
}

func TestAMappingWaitsForWhatItReads(t *testing.T) {
	server := NewAPIServer(t, Labelled(Secret("ns/s"), "to", "a"))
	server.Stall("pods")
	src := watches.NewMapping(Secret(""), ToLabel[*corev1.Secret](&atomic.Bool{})).Reads(Pod("")).Source(server.StartCache(t))
	queue := Start(t, src)
	WantError(t, WaitForSync(src, 500*time.Millisecond), "the cache of Pod")
	Want(t, "woken too early", queue.Take(), "")
}

// TestMoreFailuresThanTheBacklogHolds fails the lookups of more objects than are kept for a retry.
func TestMoreFailuresThanTheBacklogHolds(t *testing.T) {
	const failures = 5000
	var names []string
	objects := []client.Object{Widget("ns/a"), Widget("ns/b")}
	for i := range failures {
		names = append(names, fmt.Sprint("n", i))
		objects = append(objects, Labelled(Secret("ns/"+names[i]), "to", names[i]))
	}
	informers := NewAPIServer(t, objects...).StartCache(t)
	var outage atomic.Bool
	outage.Store(true)
	mapping := watches.NewMapping(Secret(""), ToLabel[*corev1.Secret](&outage))

	sources := watches.WidgetController().Watch(mapping).Sources(informers)
	StartSynced(t, sources[len(sources)-1].(source.SyncingSource)).AwaitAll(t, "ns/a", "ns/b")

	alone := StartSynced(t, mapping.Source(informers))
	alone.AwaitAll(t, "beside-the-error")
	outage.Store(false)
	alone.AwaitAll(t, names...)
}
