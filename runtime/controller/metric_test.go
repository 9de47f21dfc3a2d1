package controller_test

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// seriesOf returns the number of a controller's series in the metric, and their sum.
func seriesOf(t *testing.T, controller string) (series int, sum float64) {
	families, err := metrics.Registry.Gather()
	Must(t, err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "predicate_gen_events_total" && metric.GetLabel()[0].GetValue() == controller {
				series, sum = series+1, sum+metric.GetCounter().GetValue()
			}
		}
	}
	return series, sum
}

func TestCountingAllocatesNothing(t *testing.T) {
	const runs = 100
	_, before := seriesOf(t, t.Name())
	// The second controller finds the collector registered, as one of another output package does.
	for range 2 {
		sources := ControllerWith(watches.WidgetRefsSecret()).Named(t.Name()).Filter(predicate.Funcs{}).Sources(nil)
		gate, update := sources[1].(*relation.Source).Watches[0].Gate, event.UpdateEvent{ObjectOld: Secret("ns/a"), ObjectNew: Secret("ns/a")}
		Want(t, "allocations", testing.AllocsPerRun(runs-1, func() { gate.Update(update) }), 0)
	}
	series, after := seriesOf(t, t.Name())
	Want(t, "series", series, 1)
	Want(t, "events", after-before, 2*runs)
}

func TestObjectsAddNoSeries(t *testing.T) {
	gate := ControllerWith(watches.WidgetRefsSecret()).Named(t.Name()).Sources(nil)[1].(*relation.Source).Watches[0].Gate
	for _, key := range []string{"a/a", "a/b", "b/a"} {
		gate.Create(event.CreateEvent{Object: Secret(key)})
		gate.Create(event.CreateEvent{Object: Pod(key)})
		gate.Delete(event.DeleteEvent{Object: Secret(key)})
	}
	series, _ := seriesOf(t, t.Name())
	Want(t, "series for seen, unknown-object and deletion", series, 3)
}
