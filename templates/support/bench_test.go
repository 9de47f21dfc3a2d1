package support_test

import (
	"fmt"
	"testing"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	watches "github.com/predicategen/predicate-gen/templates/support"
)

type countingQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	added int
}

func (q *countingQueue) Add(reconcile.Request) { q.added++ }

// alternate runs two calls in turns, so that the machine's load falls on both
// alike, and returns the nanoseconds that each takes for one call.
func alternate(b *testing.B, first, second func()) (float64, float64) {
	const turn = 200
	var spent [2]time.Duration
	b.ResetTimer()
	for left := b.N; left > 0; left -= turn {
		for i, call := range []func(){first, second} {
			start := time.Now()
			for range min(left, turn) {
				call()
			}
			spent[i] += time.Since(start)
		}
	}
	b.StopTimer()
	b.ReportMetric(0, "ns/op")
	return float64(spent[0]) / float64(b.N), float64(spent[1]) / float64(b.N)
}

// BenchmarkHandler compares the direct handler with EnqueueRequestForOwner on an update.
func BenchmarkHandler(b *testing.B) {
	owner := widget("ns/a")
	mapper := apimeta.NewDefaultRESTMapper([]schema.GroupVersion{kindOf(owner).GroupVersion()})
	mapper.Add(kindOf(owner), apimeta.RESTScopeNamespace)
	ours, stock := watches.WidgetOwnsConfigMap().Handler(nil), handler.EnqueueRequestForOwner(scheme, mapper, owner, handler.OnlyControllerOwner())

	e := event.UpdateEvent{ObjectOld: configMap("ns/c", controlledBy(owner)), ObjectNew: configMap("ns/c", controlledBy(owner))}
	e.ObjectOld.SetResourceVersion("1")
	e.ObjectNew.SetResourceVersion("2")
	queue := &countingQueue{}
	generated, peer := alternate(b, func() { ours.Update(ctx, e, queue) }, func() { stock.Update(ctx, e, queue) })
	want(b, "requests", queue.added, 2*b.N)
	b.ReportMetric(generated, "generated-ns")
	b.ReportMetric(peer, "stock-ns")
	b.ReportMetric(peer/generated, "times-as-fast")
	b.ReportMetric(testing.AllocsPerRun(100, func() { ours.Update(ctx, e, queue) }), "generated-allocs")
}

// BenchmarkManyOwners is BenchmarkHandler for a child that 200 owners share, and for one that 2,000 do.
func BenchmarkManyOwners(b *testing.B) {
	mapper := apimeta.NewDefaultRESTMapper([]schema.GroupVersion{kindOf(widget("")).GroupVersion()})
	mapper.Add(kindOf(widget("")), apimeta.RESTScopeNamespace)
	relation, stock := watches.WidgetOwnsSharedConfigMap(), handler.EnqueueRequestForOwner(scheme, mapper, widget(""))
	for _, owners := range []int{200, 2000} {
		b.Run(fmt.Sprint("owners=", owners), func(b *testing.B) {
			child := configMap("ns/c")
			for i := range owners {
				child.OwnerReferences = append(child.OwnerReferences, sharedBy(widget(fmt.Sprint("ns/w", i))))
			}
			ours, e, queue := relation.Handler(nil), event.UpdateEvent{ObjectOld: child, ObjectNew: copyOf(child)}, &countingQueue{}
			generated, peer := alternate(b, func() { ours.Update(ctx, e, queue) }, func() { stock.Update(ctx, e, queue) })
			want(b, "requests", queue.added, 2*owners*b.N)
			b.ReportMetric(generated/float64(owners), "generated-ns/owner")
			b.ReportMetric(peer/generated, "times-as-fast")
		})
	}
}

// BenchmarkList lists ten children in a real cache of 1,000 objects and in one of 100,000, all in one namespace.
func BenchmarkList(b *testing.B) {
	relation, owner := watches.WidgetOwnsConfigMap(), widget("ns/w7")
	among := func(size int) func() {
		objects := make([]client.Object, size)
		for i := range objects {
			objects[i] = configMap(fmt.Sprint("ns/c", i), controlledBy(widget(fmt.Sprint("ns/w", i/10))))
		}
		informers := newAPIServer(b, objects...).startCache(b)
		must(b, relation.Register(ctx, informers))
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
		small, large := alternate(b, inSmall, inLarge)
		b.ReportMetric(small, "among-1k-ns")
		b.ReportMetric(large, "among-100k-ns")
		b.ReportMetric(large/small, "100k/1k")
	})
}
