// Package controller plans +kube:controller, from the other features of its subject.
package controller

import (
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/predicate"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:controller needs.
type Planner struct {
	Log        *finding.Log
	Kinds      *kind.Resolver
	Predicates predicate.Planner
}

// Plan adds the features that a subject's +kube:controller markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	for marker, args := range subject.MarkersOf[markers.Controller](s) {
		// A predicate that was rejected may be the unnamed one, and leave out what the default cannot compare.
		if s.Unnamed == nil && !p.Log.Lacks("predicate") {
			s.Planned.Features = slices.Insert(s.Planned.Features, 0, plan.Feature(p.Predicates.Predicate(s, marker, markers.Predicate{})))
		}
		controller := &plan.Controller{Primary: s.Unnamed, Audit: args.Audit}
		s.Declare(&controller.Func, "Controller", marker)
		if args.RBAC {
			controller.RBAC = p.watchedKinds(s.Planned, marker)
		}
		if s.Primary != nil {
			p.watchReferences(s)
		}
		s.Planned.Features = slices.Insert(s.Planned.Features, 0, plan.Feature(controller))
	}
}

// watchedKinds returns the kinds that a subject's controller watches, each once.
func (p Planner) watchedKinds(s *plan.Subject, marker *load.Marker) (kinds []*plan.Kind) {
	watched := []*plan.Kind{s.Kind}
	for _, related := range plan.FeaturesOf[plan.Related](s) {
		watched = append(append(watched, related.Shared().Via...), related.EventRules().Kind)
	}
	for _, k := range watched {
		if !slices.Contains(kinds, k) {
			p.Kinds.NeedGroup(k, marker.At("rbac", 0, 0))
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// watchReferences makes the unnamed predicate pass each update that points a reference
// at another object. That object may have changed before the index knew of the reference.
func (p Planner) watchReferences(s *subject.Subject) {
	rules := s.Unnamed.Rules
	for _, reference := range s.References {
		if s.SkipsUpdates() {
			for _, at := range reference.Sites {
				s.WarnOfSkippedUpdates(p.Log, at.Marker, "pointing "+cmp.Or(at.Route.String(), "its func=")+" at another object")
			}
		} else if slices.ContainsFunc(reference.Sites, func(at subject.Site) bool { return !s.Primary.ComparesAll(at.Route) }) {
			rules.Targets = append(rules.Targets, reference.Targets)
		}
	}
}
