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
	w := a.watchListOf(s.kind, marker, args)
	if args.Name == "" {
		for _, field := range s.kind.object.ReachableFields(hasMarker[markers.Watch]) {
			watch := markerOn[markers.Watch](field)
			quoted = append(quoted, watch)
			for _, route := range a.routesTo(s, field, watch) {
				if !args.EveryUpdate {
					w.add(watchedPath{route, watch.Pos, true}, route.String())
				}
			}
		}
	}

	predicate := &plan.Predicate{Rules: a.predicateRules(w, marker, args, errorsBefore)}
	if args.Name == "" {
		s.unnamed = predicate
		if a.diags.Errors() == errorsBefore && (!args.EveryUpdate || slices.Contains(args.Skip, "update")) {
			s.primary = w
			a.checkObservedGeneration(s, marker, predicate.Rules.Skip)
		}
	}
	a.declare(s, &predicate.Func, a.nameOf(marker, args.Name, "")+"Predicate", append(quoted, w.fieldMarkers()...)...)
	return predicate
}

// watchListOf returns the paths that a +kube:predicate names, or implies.
func (a *analyzer) watchListOf(k *kind, marker *load.Marker, args markers.Predicate) *watchList {
	w := &watchList{kind: k, at: marker.Pos}
	if args.EveryUpdate {
		a.refuseBeside(marker, "everyUpdate", "passes every update", "fields", "ignore", "also", "becomes", "unordered")
		return w
	}
	if len(args.Also) > 0 && len(args.Fields) > 0 {
		a.errorf(marker.At("also", 0, 0), "also= adds to the desired state, which fields= replaces; put these paths in fields=")
	}
	a.watchFields(w, marker, args.Fields)
	if len(args.Fields) == 0 && (len(args.Becomes) == 0 || len(args.Also) > 0) {
		a.watchDesiredState(w)
	}
	for i, text := range args.Also {
		route, at := a.route(k, marker, "also", i, text), marker.At("also", i, 0)
		switch {
		case route == nil:
			continue
		case route.String() == "metadata":
			a.warnf(at, "metadata holds resourceVersion, so every update passes; name its fields, or write everyUpdate=true")
		case len(args.Fields) == 0 && w.covers(route) && !isIgnored(route):
			a.warnf(at, "%s is watched already, so this has no effect; remove it", route)
		}
		w.add(watchedPath{route, at, true}, route.String())
	}
	return w
}

// predicateRules plans a +kube:predicate that watches w. errorsBefore is the count of errors from before w was made.
func (a *analyzer) predicateRules(w *watchList, marker *load.Marker, args markers.Predicate, errorsBefore int) *plan.Rules {
	rules, skip := &plan.Rules{Kind: w.kind.Kind, EveryUpdate: true}, a.skipped(marker, args)
	if !args.EveryUpdate {
		a.addIgnored(w, marker, args.Ignore)
		a.addUnordered(w, marker, args.Unordered)
		keepsGenerationOut := w.takeIgnoredGeneration()
		rules = a.rules(w, a.diags.Errors() == errorsBefore)
		if !keepsGenerationOut && w.needsGeneration() && !slices.Contains(skip, "update") {
			rules.Generation, rules.Status = true, w.kind.statusInGeneration()
		}
		if rules.Marker = marker.Text; marker.Name != "predicate" {
			rules.Marker = markers.Prefix + "predicate" // +kube:controller implies it.
		}
	}
	only, when := a.conditions(w.kind, marker, "only", args.Only), a.conditions(w.kind, marker, "when", args.When)
	becomes := a.conditions(w.kind, marker, "becomes", args.Becomes)
	a.checkConsistent(slices.Concat(only, when, becomes))
	rules.Only, rules.When, rules.Becomes = testsOf(only), testsOf(when), testsOf(becomes)
	rules.Skip, rules.DropDeletes = skip, args.DropDeletes
	return rules
}

// refuseBeside reports each of the other arguments that a marker has beside one that takes their place.
func (a *analyzer) refuseBeside(marker *load.Marker, arg, does string, others ...string) {
	for _, other := range others {
		if marker.Has(other) {
			a.errorf(marker.At(other, 0, 0), "%s= %s, so %s= would have no effect; remove one of the two", arg, does, other)
		}
	}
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
			for _, arg := range []string{"fields", "also", "everyUpdate"} {
				if name == "update" && marker.Has(arg) {
					a.warnf(at, "skip=update drops the updates that %s= is there to pass; remove one, or write skip=resync", arg)
				}
			}
			kinds = append(kinds, name)
		}
	}
	return kinds
}
