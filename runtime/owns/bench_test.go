package owns_test

import (
	"fmt"
	"testing"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

type countingQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	added int
}

func (q *countingQueue) Add(reconcile.Request) { q.added++ }

// BenchmarkHandler compares the direct handler with EnqueueRequestForOwner on an update.
func BenchmarkHandler(b *testing.B) {
	owner := Widget("ns/a")
	mapper := apimeta.NewDefaultRESTMapper([]schema.GroupVersion{KindOf(owner).GroupVersion()})
	mapper.Add(KindOf(owner), apimeta.RESTScopeNamespace)
	ours, stock := watches.WidgetOwnsConfigMap().Handler(nil), handler.EnqueueRequestForOwner(Scheme, mapper, owner, handler.OnlyControllerOwner())

	e := event.UpdateEvent{ObjectOld: ConfigMap("ns/c", ControlledBy(owner)), ObjectNew: ConfigMap("ns/c", ControlledBy(owner))}
	e.ObjectOld.SetResourceVersion("1")
	e.ObjectNew.SetResourceVersion("2")
	queue := &countingQueue{}
	generated, peer := Alternate(b, func() { ours.Update(ctx, e, queue) }, func() { stock.Update(ctx, e, queue) })
	Want(b, "requests", queue.added, 2*b.N)
	b.ReportMetric(generated, "generated-ns")
	b.ReportMetric(peer, "stock-ns")
	b.ReportMetric(peer/generated, "times-as-fast")
	b.ReportMetric(testing.AllocsPerRun(100, func() { ours.Update(ctx, e, queue) }), "generated-allocs")
}

// BenchmarkManyOwners is BenchmarkHandler for a child that 200 owners share, and for one that 2,000 do.
func BenchmarkManyOwners(b *testing.B) {
	mapper := apimeta.NewDefaultRESTMapper([]schema.GroupVersion{KindOf(Widget("")).GroupVersion()})
	mapper.Add(KindOf(Widget("")), apimeta.RESTScopeNamespace)
	relation, stock := watches.WidgetOwnsSharedConfigMap(), handler.EnqueueRequestForOwner(Scheme, mapper, Widget(""))
	for _, owners := range []int{200, 2000} {
		b.Run(fmt.Sprint("owners=", owners), func(b *testing.B) {
			child := ConfigMap("ns/c")
			for i := range owners {
				child.OwnerReferences = append(child.OwnerReferences, SharedBy(Widget(fmt.Sprint("ns/w", i))))
			}
			ours, e, queue := relation.Handler(nil), event.UpdateEvent{ObjectOld: child, ObjectNew: CopyOf(child)}, &countingQueue{}
			generated, peer := Alternate(b, func() { ours.Update(ctx, e, queue) }, func() { stock.Update(ctx, e, queue) })
			Want(b, "requests", queue.added, 2*owners*b.N)
			b.ReportMetric(generated/float64(owners), "generated-ns/owner")
			b.ReportMetric(peer/generated, "times-as-fast")
		})
	}
}

// BenchmarkList lists ten children in a real cache of 1,000 objects and in one of 100,000, all in one namespace.
func BenchmarkList(b *testing.B) {
	relation, owner := watches.WidgetOwnsConfigMap(), Widget("ns/w7")
	among := func(size int) func() {
		objects := make([]client.Object, size)
		for i := range objects {
			objects[i] = ConfigMap(fmt.Sprint("ns/c", i), ControlledBy(Widget(fmt.Sprint("ns/w", i/10))))
		}
		informers := NewAPIServer(b, objects...).StartCache(b)
		Must(b, relation.Register(ctx, informers))
		list := func() {
			if children, err := relation.List(ctx, informers, owner); err != nil || len(children) != 10 {
				b.Errorf("got %d children and error %v", len(children), err)
			}
		}
		list()
		return list
	}
	inSmall, inLarge := among(1000), among(100000)
	b.Run("ten children", func(b *testing.B) {
		small, large := Alternate(b, inSmall, inLarge)
		b.ReportMetric(small, "among-1k-ns")
		b.ReportMetric(large, "among-100k-ns")
		b.ReportMetric(large/small, "100k/1k")
	})
}
