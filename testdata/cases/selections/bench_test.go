package selections_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"example.com/cases/selections"
	"example.com/cases/selections/api"
	"example.com/cases/selections/api/watches"
)

// BenchmarkSelects maps the update of a Pod with six labels among the selectors in
// its namespace, in a real cache. The peer is the usual hand-written List and match.
func BenchmarkSelects(b *testing.B) {
	labels := []string{"app", "a7", "component", "web", "instance", "i7", "managed-by", "helm", "pod-template-hash", "5d4f", "version", "1"}
	for _, shape := range []struct {
		name    string
		count   int
		monitor func(key string, i int) *api.Monitor
	}{
		{"one label", 10000, func(key string, i int) *api.Monitor { return monitor(key, "app", fmt.Sprint("a", i)) }},
		{"two of three labels shared by all", 10000, func(key string, i int) *api.Monitor {
			return monitor(key, "component", "web", "instance", fmt.Sprint("i", i), "managed-by", "helm")
		}},
		{"one in a hundred cannot be indexed", 10000, func(key string, i int) *api.Monitor {
			if i%100 > 0 {
				return monitor(key, "app", fmt.Sprint("a", i))
			}
			negative := monitor(key)
			negative.Spec.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "component", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"web"}}}
			return negative
		}},
		{"only ten selectors", 10, func(key string, i int) *api.Monitor { return monitor(key, "app", fmt.Sprint("a", i)) }},
	} {
		selection, monitors := watches.MonitorSelectsPod(), make([]*api.Monitor, shape.count)
		for i := range monitors {
			monitors[i] = shape.monitor(fmt.Sprint("ns/m", i), i)
		}
		informers := cacheWith(b, selection, monitors, cache.Options{})
		b.Run(shape.name, func(b *testing.B) {
			before, after := pod("ns/p", labels...), pod("ns/p", labels...)
			// The two take turns, so that the machine's load falls on both alike.
			var spent [2]time.Duration
			for range b.N {
				for i, h := range []handler.EventHandler{selection.Handler(informers), selections.PodsByHand(informers)} {
					start := time.Now()
					want(b, "requests", woken(h, before, after), "ns/m7")
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(spent[0])/float64(b.N), "generated-ns")
			b.ReportMetric(float64(spent[1])/float64(b.N), "by-hand-ns")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "times-as-fast")
		})
	}
}
