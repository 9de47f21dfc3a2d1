package recipes

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Decisions counts the events that a predicate passed and dropped.
var Decisions = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
	Name: "app_predicate_decisions_total",
	Help: "Events of Apps, by what the predicate made of them.",
}, []string{"event", "passed", "reason"})
