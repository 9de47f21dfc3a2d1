// Package reads plans +kube:reads.
package reads

import (
	"slices"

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
	if s.HasController() {
		p.checkStartUpReconcile(s, all[0])
	} else if !p.Log.Lacks("controller") {
		p.Log.Errorf(all[0].Pos, "only a generated controller can see what Reconcile reads; add +kube:controller to %s, and give Reconcile a client from its Client method", s.Name)
	}
}

// checkStartUpReconcile reports a predicate that drops the events of the start-up list. Only
// their reconciles tell a new process what each subject reads.
func (p Planner) checkStartUpReconcile(s *subject.Subject, reads *load.Marker) {
	for marker, args := range subject.MarkersOf[markers.Predicate](s) {
		if args.Name != "" {
			continue
		}
		if at := slices.Index(args.Skip, "create"); at >= 0 {
			p.Log.Errorf(marker.At("skip", at, 0), "with skip=create no %s is reconciled after a restart, so the +kube:reads at %s would lose every event; remove create from skip",
				s.Name, p.Log.Place(reads.Pos))
		} else if len(args.Becomes) > 0 && len(s.Unnamed.Rules.Watched) == 0 {
			p.Log.Warnf(marker.At("becomes", 0, 0), "after a restart, each %s that fails becomes= is not reconciled, so the +kube:reads at %s does not wake it; add fields= with the paths that Reconcile uses",
				s.Name, p.Log.Place(reads.Pos))
		}
	}
}
