// Package controller plans +kube:controller, from the other features of its subject.
package controller

import (
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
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
	Functions  *naming.Functions
	Predicates predicate.Planner
}

// Plan adds the features that a subject's +kube:controller markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	var controllers []*plan.Controller
	errorsBefore := p.Log.Errors()
	var first *load.Marker
	for marker, args := range subject.MarkersOf[markers.Controller](s) {
		if first == nil {
			first, s.Planned.Unstructured = marker, args.Unstructured
		}
		if args.Unstructured != s.Planned.Unstructured {
			p.Log.Errorf(marker.Pos, "this controller and the one at %s share the indexes on %s, so they must watch it in one form; give both unstructured=true, or neither", p.Log.Place(first.Pos), s.Name)
		} else if args.Unstructured {
			p.Kinds.NeedGroup(s.Kind.Kind, marker.At("unstructured", 0, 0))
		}
		controller := &plan.Controller{Suffix: naming.NameOf(p.Log, marker, args.Name, ""), Audit: args.Audit}
		controller.Primary, controller.Relations = p.primary(s, marker), p.relations(s, marker)
		s.Declare(&controller.Func, controller.Suffix+"Controller", marker)
		if args.RBAC {
			controller.RBAC = p.watchedKinds(s.Kind.Kind, controller, marker)
		}
		if controller.Primary != nil {
			p.watchReferences(s, controller)
			p.checkStartUpReconcile(s, controller)
		}
		controllers = append(controllers, controller)
	}
	if controllers != nil && p.Log.Errors() == errorsBefore && !s.HasFaultyRelation && !p.Log.Lacks("controller") {
		p.warnOfUnusedRelations(s, controllers)
	}
	for i, controller := range controllers {
		s.Planned.Features = slices.Insert(s.Planned.Features, i, plan.Feature(controller))
	}
}

// watchedKinds returns the kinds that a controller watches, each once.
func (p Planner) watchedKinds(own *plan.Kind, controller *plan.Controller, marker *load.Marker) (kinds []*plan.Kind) {
	watched := []*plan.Kind{own}
	for _, related := range controller.Relations {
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

// watchReferences makes the unnamed predicate pass each update that points a reference at another
// object. That object may have changed before the index knew of the reference. A named
// predicate may serve others too, so it stays as it is, and its controller passes those updates.
func (p Planner) watchReferences(s *subject.Subject, controller *plan.Controller) {
	rules, isUnnamed := controller.Primary.Rules, controller.Primary == s.Unnamed
	for _, reference := range s.References {
		switch {
		case isUnnamed && s.Primary == nil:
		case !slices.ContainsFunc(controller.Relations, func(related plan.Related) bool { return related.Function() == reference.Targets.Of }):
		case slices.Contains(rules.Skip, "update"):
			for _, at := range reference.Sites {
				s.WarnOfSkippedUpdates(p.Log, at.Marker, "pointing "+cmp.Or(at.Route.String(), "its func=")+" at another object")
			}
		case !isUnnamed || slices.ContainsFunc(rules.Targets, func(other plan.Targets) bool { return other.Of == reference.Targets.Of }):
		case slices.ContainsFunc(reference.Sites, func(at subject.Site) bool { return !s.Primary.ComparesAll(at.Route) }):
			rules.Targets = append(rules.Targets, reference.Targets)
		}
	}
}

// checkStartUpReconcile reports a predicate that drops the events of the start-up list. Only
// their reconciles tell a new process what each subject reads.
func (p Planner) checkStartUpReconcile(s *subject.Subject, controller *plan.Controller) {
	first := slices.IndexFunc(controller.Relations, func(related plan.Related) bool {
		_, reads := related.(*plan.Reading)
		return reads
	})
	marker := p.Functions.MarkerOf(&controller.Primary.Func)
	args, isWritten := marker.Args.(markers.Predicate)
	if first < 0 || !isWritten {
		return
	}
	reads := p.Log.Place(p.Functions.MarkerOf(controller.Relations[first].Function()).Pos)
	if at := slices.Index(args.Skip, "create"); at >= 0 {
		p.Log.Errorf(marker.At("skip", at, 0), "with skip=create no %s is reconciled after a restart, so the +kube:reads at %s would lose every event; remove create from skip", s.Name, reads)
	} else if len(args.Becomes) > 0 && len(controller.Primary.Rules.Watched) == 0 {
		p.Log.Warnf(marker.At("becomes", 0, 0), "after a restart, each %s that fails becomes= is not reconciled, so the +kube:reads at %s does not wake it; add fields= with the paths that Reconcile uses", s.Name, reads)
	}
}
