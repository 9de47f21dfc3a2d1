package analyze

import (
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["controller"] = planner{subject: (*analyzer).controllers, phase: controllerPhase}
}

func (a *analyzer) controllers(s *subject) {
	for marker, args := range markersOf[markers.Controller](s) {
		if s.unnamed == nil && a.universe.Rejected("predicate") {
			a.diags.Consequence() // That may be the unnamed one, and leave out what the default cannot compare.
		} else if s.unnamed == nil {
			s.planned.Features = slices.Insert(s.planned.Features, 0, plan.Feature(a.predicate(s, marker, markers.Predicate{})))
		}
		controller := &plan.Controller{Primary: s.unnamed, Audit: args.Audit}
		a.declare(s, &controller.Func, "Controller", marker)
		if args.RBAC {
			controller.RBAC = a.watchedKinds(s.planned, marker)
		}
		if s.primary != nil {
			a.watchReferences(s)
		}
		s.planned.Features = slices.Insert(s.planned.Features, 0, plan.Feature(controller))
	}
}

// watchedKinds returns the kinds that a subject's controller watches, each once.
func (a *analyzer) watchedKinds(s *plan.Subject, marker *load.Marker) (kinds []*plan.Kind) {
	watched := []*plan.Kind{s.Kind}
	for _, related := range plan.FeaturesOf[plan.Related](s) {
		watched = append(append(watched, related.Shared().Via...), related.EventRules().Kind)
	}
	for _, k := range watched {
		if !slices.Contains(kinds, k) {
			a.needGroup(k, marker.At("rbac", 0, 0))
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// namingSites is the places where a subject names the targets of one relation.
type namingSites struct {
	targets plan.Targets
	sites   []site
}

// watchReferences makes the unnamed predicate pass each update that points a reference
// at another object. That object may have changed before the index knew of the reference.
func (a *analyzer) watchReferences(s *subject) {
	rules := s.unnamed.Rules
	for _, reference := range s.references {
		if slices.Contains(rules.Skip, "update") {
			for _, at := range reference.sites {
				a.warnf(at.marker.Pos, "the controller of %s skips updates, so pointing %s at another object causes no reconcile; remove update from the unnamed predicate's skip", s.name, cmp.Or(at.route.String(), "its func="))
			}
		} else if slices.ContainsFunc(reference.sites, func(at site) bool { return !s.primary.comparesAll(at.route) }) {
			rules.Targets = append(rules.Targets, reference.targets)
		}
	}
}

// comparesAll reports whether it is certain that every change under a route counts, except one of order.
func (w *watchList) comparesAll(route apitype.Route) bool {
	// Which items a selector finds depends on their other fields.
	route, _ = route.Cut(func(hop apitype.Hop) bool { return hop.Kind == plan.StepSelect })
	hides := func(field *apitype.Field) bool {
		return hasMarker[markers.Ignore](field) || hasMarker[markers.Compare](field)
	}
	return len(route) > 0 && w.covers(route) &&
		!slices.ContainsFunc(w.modifiers, func(m modifier) bool { return !m.unordered && m.route.Overlaps(route) }) &&
		!slices.ContainsFunc(route, func(hop apitype.Hop) bool { return hides(hop.Field) }) &&
		len(route.End().ReachableFields(hides)) == 0
}
