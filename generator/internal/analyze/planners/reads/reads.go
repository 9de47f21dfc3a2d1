// Package reads plans +kube:reads.
package reads

import (
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/relation"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:reads needs.
type Planner struct {
	Log       *finding.Log
	Relations *relation.Planner
}

// Plan adds the features that a subject's +kube:reads markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	var all []*load.Marker
	for marker := range subject.MarkersOf[markers.Reads](s) {
		all = append(all, marker)
	}
	if all == nil {
		return
	}
	targets := p.Relations.TargetsOf(all)
	for _, marker := range all {
		if to := targets[marker]; to.Kind != nil {
			reading := &plan.Reading{}
			p.Relations.Relate(s, &reading.Relation, "Reads", to, marker)
			s.Add(reading)
		}
	}
	if !s.HasController() && !p.Log.Lacks("controller") {
		p.Log.Errorf(all[0].Pos, "only a generated controller can see what Reconcile reads; add +kube:controller to %s, and give Reconcile a client from its Client method", s.Name)
	}
}
