// Package predicate plans +kube:predicate.
package predicate

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/filter"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/site"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:predicate needs.
type Planner struct {
	Log     *finding.Log
	Lists   *watchlist.Builder
	Filters *filter.Planner
	Sites   *site.Finder
}

// Plan adds the features that a subject's +kube:predicate markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	for marker, args := range subject.MarkersOf[markers.Predicate](s) {
		s.Add(p.Predicate(s, marker, args))
	}
}

// Predicate plans one predicate and declares its function. The marker may be a +kube:controller, which implies one.
func (p Planner) Predicate(s *subject.Subject, marker *load.Marker, args markers.Predicate) *plan.Predicate {
	errorsBefore := p.Log.Errors()
	quoted := []*load.Marker{marker}
	w := p.Lists.OfPredicate(s.Kind, marker, args)
	if args.Name == "" {
		for _, field := range s.Kind.Object.ReachableFields(apitype.HasMarker[markers.Watch]) {
			watch := apitype.MarkerOn[markers.Watch](field)
			quoted = append(quoted, watch)
			for _, route := range p.Sites.RoutesTo(s, field, watch) {
				if !args.EveryUpdate {
					w.AddNamed(route, watch.Pos)
				}
			}
		}
	}

	predicate := &plan.Predicate{Rules: p.Filters.ForPredicate(w, marker, args, errorsBefore)}
	if args.Name == "" {
		s.Unnamed = predicate
		if p.Log.Errors() == errorsBefore && (!args.EveryUpdate || slices.Contains(args.Skip, "update")) {
			s.Primary = w
			p.checkObservedGeneration(s, marker, predicate.Rules.Skip)
		}
	}
	s.Declare(&predicate.Func, naming.NameOf(p.Log, marker, args.Name, "")+"Predicate", append(quoted, w.FieldMarkers()...)...)
	return predicate
}
