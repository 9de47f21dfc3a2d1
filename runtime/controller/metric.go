package controller

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/predicategen/predicate-gen/runtime/filter"
)

// counter returns the function that counts a decision about an event of a kind. It allocates only for a new reason.
func (s *Setup) counter(kind string) func(filter.Reason) {
	// All copies and versions of the runtime share one collector, so its help and labels never change.
	events := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "predicate_gen_events_total", Help: "Events that a controller's predicates judged, by the rule that decided.",
	}, []string{"controller", "kind", "reason"})
	var registered prometheus.AlreadyRegisteredError
	if errors.As(metrics.Registry.Register(events), &registered) {
		events = registered.ExistingCollector.(*prometheus.CounterVec)
	}
	var mu sync.Mutex
	counters := map[filter.Reason]prometheus.Counter{}
	return func(reason filter.Reason) {
		mu.Lock()
		defer mu.Unlock()
		if counters[reason] == nil {
			counters[reason] = events.WithLabelValues(cmp.Or(s.name, strings.ToLower(s.Kind.GVK.Kind)), kind, string(reason))
		}
		counters[reason].Inc()
	}
}
