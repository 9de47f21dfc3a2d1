package watchlist

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// DropRepeatedPaths keeps one of each path, as when many references all watch *. It prefers one that the user named.
func (w *List) DropRepeatedPaths() {
	var seen apitype.RouteSet
	var distinct []watchedPath
	for _, path := range w.paths {
		if number, isNew := seen.Add(path.route); isNew {
			distinct = append(distinct, path)
		} else if path.named && !distinct[number].named {
			distinct[number] = path
		}
	}
	w.paths = distinct
}

// DropImpliedGeneration takes metadata.generation out of * if it would give away a change that is left out.
// With ignore=spec.replicas, an autoscaler's write must not pass for the generation that it raises.
func (w *List) DropImpliedGeneration() {
	if w.WithStatus && slices.ContainsFunc(w.raisingGeneration(), w.leavesOutPartOf) {
		generation := w.Metadata("generation")
		w.paths = slices.DeleteFunc(w.paths, func(path watchedPath) bool { return !path.named && path.route.Same(generation) })
	}
}

// raisingGeneration returns the fields whose change makes the API server raise metadata.generation.
func (w *List) raisingGeneration() (routes []apitype.Route) {
	for _, member := range w.Kind.Object.Members() {
		if kind.IsContent(member) {
			routes = append(routes, member.Route)
		}
	}
	if w.Kind.Name == "Deployment" && (w.Kind.Group == "apps" || w.Kind.Group == "extensions") {
		routes = append(routes, w.Metadata("annotations"))
	}
	return routes
}

// leavesOutPartOf reports whether an argument or a field marker makes some change at or under route count as none.
func (w *List) leavesOutPartOf(route apitype.Route) bool {
	loosens := func(field *apitype.Field) bool {
		return apitype.HasMarker[markers.Ignore](field) || apitype.HasMarker[markers.Unordered](field) || apitype.HasMarker[markers.Compare](field)
	}
	return len(w.ModifiersOn(route)) > 0 || len(route.End().ReachableFields(loosens)) > 0 ||
		slices.ContainsFunc(route, func(hop apitype.Hop) bool { return loosens(hop.Field) })
}

// ComparedRoutes returns the watched paths, except those that are ignored or that a wider one compares already.
func (w *List) ComparedRoutes() (routes []apitype.Route) {
	var watched apitype.RouteSet
	for _, path := range w.paths {
		watched.Add(path.route)
	}
	for number, route := range watched.Routes {
		isWider := func(other int) bool { return other != number && watched.Routes[other].Covers(route) }
		// A wider path obeys these markers, and a path that goes through one overrules it.
		overrules := route.IsIgnored() || slices.ContainsFunc(route, apitype.HopHas[markers.Compare])
		if !w.Ignores(route) && (overrules || !slices.ContainsFunc(watched.Overlapping(route), isWider)) {
			routes = append(routes, route)
		}
	}
	return routes
}

// ComparesAll reports whether it is certain that every change under a route counts, except one of order.
func (w *List) ComparesAll(route apitype.Route) bool {
	// Which items a selector finds depends on their other fields.
	route, _ = route.Cut(func(hop apitype.Hop) bool { return hop.Kind == plan.StepSelect })
	hides := func(field *apitype.Field) bool {
		return apitype.HasMarker[markers.Ignore](field) || apitype.HasMarker[markers.Compare](field)
	}
	return len(route) > 0 && w.covers(route) &&
		!slices.ContainsFunc(w.Modifiers, func(m Modifier) bool { return !m.Unordered && m.Route.Overlaps(route) }) &&
		!slices.ContainsFunc(route, func(hop apitype.Hop) bool { return hides(hop.Field) }) &&
		len(route.End().ReachableFields(hides)) == 0
}
