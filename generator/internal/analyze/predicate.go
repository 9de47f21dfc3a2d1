package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["predicate"] = planner{subject: (*analyzer).predicates}
}

func (a *analyzer) predicates(s *subject) {
	for marker, args := range markersOf[markers.Predicate](s) {
		s.add(a.predicate(s, marker, args))
	}
}

func (a *analyzer) predicate(s *subject, marker *load.Marker, args markers.Predicate) *plan.Predicate {
	errorsBefore := a.diags.Errors()
	quoted := []*load.Marker{marker}
	w := &watchList{kind: s.kind, at: marker.Pos}
	a.watchFields(w, marker, args.Fields)
	if len(args.Fields) == 0 && len(args.Becomes) == 0 {
		a.watchDesiredState(w)
	}
	if args.Name == "" {
		for _, field := range s.kind.object.ReachableFields(hasMarker[markers.Watch]) {
			watch := markerOn[markers.Watch](field)
			quoted = append(quoted, watch)
			for _, route := range a.routesTo(s, field, watch) {
				w.add(watchedPath{route, watch.Pos, true}, route.String())
			}
		}
	}
	a.addIgnored(w, marker, args.Ignore)
	a.addUnordered(w, marker, args.Unordered)
	keepsGenerationOut := w.takeIgnoredGeneration()

	rules := a.rules(w, a.diags.Errors() == errorsBefore)
	only, when := a.conditions(s.kind, marker, "only", args.Only), a.conditions(s.kind, marker, "when", args.When)
	becomes := a.conditions(s.kind, marker, "becomes", args.Becomes)
	a.checkConsistent(slices.Concat(only, when, becomes))
	rules.Only, rules.When, rules.Becomes = testsOf(only), testsOf(when), testsOf(becomes)
	rules.Skip, rules.DropDeletes = a.skipped(marker, args), args.DropDeletes
	if !keepsGenerationOut && w.needsGeneration() && !slices.Contains(rules.Skip, "update") {
		rules.Generation, rules.Status = true, s.kind.statusInGeneration()
	}

	predicate := &plan.Predicate{Rules: rules}
	if args.Name == "" {
		if s.unnamed = predicate; a.diags.Errors() == errorsBefore {
			s.primary = w
			a.checkObservedGeneration(s, marker, rules.Skip)
		}
	}
	a.declare(s, &predicate.Func, a.nameOf(marker, args.Name, "")+"Predicate", append(quoted, w.fieldMarkers()...)...)
	return predicate
}

func (a *analyzer) skipped(marker *load.Marker, args markers.Predicate) (kinds []string) {
	known := []string{"create", "update", "generic", "resync"}
	for i, name := range args.Skip {
		switch at := marker.At("skip", i, 0); {
		case name == "delete":
			a.errorf(at, "skip never drops a deletion; if you must drop Delete events, write dropDeletes=true")
		case !slices.Contains(known, name):
			a.errorf(at, "unknown kind of event %q; %s", name, markers.Suggest(name, known))
		case !slices.Contains(kinds, name):
			if name == "update" && len(args.Fields) > 0 {
				a.warnf(at, "skip=update drops the updates that fields= is there to pass; remove one, or write skip=resync")
			}
			kinds = append(kinds, name)
		}
	}
	return kinds
}
