package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/markers"
)

// dropRepeatedPaths keeps one of each path, as when many references all watch *. It prefers one that the user named.
func (w *watchList) dropRepeatedPaths() {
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

// dropImpliedGeneration takes metadata.generation out of * if it would give away a change that is left out.
// With ignore=spec.replicas, an autoscaler's write must not pass for the generation that it raises.
func (w *watchList) dropImpliedGeneration() {
	if w.withStatus && slices.ContainsFunc(w.raisingGeneration(), w.leavesOutPartOf) {
		generation := w.metadata("generation")
		w.paths = slices.DeleteFunc(w.paths, func(path watchedPath) bool { return !path.named && path.route.Same(generation) })
	}
}

// raisingGeneration returns the fields whose change makes the API server raise metadata.generation.
func (w *watchList) raisingGeneration() (routes []apitype.Route) {
	for _, member := range w.kind.object.Members() {
		if isContent(member) {
			routes = append(routes, member.Route)
		}
	}
	if w.kind.Name == "Deployment" && (w.kind.Group == "apps" || w.kind.Group == "extensions") {
		routes = append(routes, w.metadata("annotations"))
	}
	return routes
}

// leavesOutPartOf reports whether an argument or a field marker makes some change at or under route count as none.
func (w *watchList) leavesOutPartOf(route apitype.Route) bool {
	loosens := func(field *apitype.Field) bool {
		return hasMarker[markers.Ignore](field) || hasMarker[markers.Unordered](field) || hasMarker[markers.Compare](field)
	}
	return len(w.modifiersOn(route)) > 0 || len(route.End().ReachableFields(loosens)) > 0 ||
		slices.ContainsFunc(route, func(hop apitype.Hop) bool { return loosens(hop.Field) })
}

// comparedRoutes returns the watched paths, except those that are ignored or that a wider one compares already.
func (w *watchList) comparedRoutes() (routes []apitype.Route) {
	var watched apitype.RouteSet
	for _, path := range w.paths {
		watched.Add(path.route)
	}
	for number, route := range watched.Routes {
		isWider := func(other int) bool { return other != number && watched.Routes[other].Covers(route) }
		// A wider path obeys these markers, and a path that goes through one overrules it.
		overrules := isIgnored(route) || slices.ContainsFunc(route, hopHas[markers.Compare])
		if !w.ignores(route) && (overrules || !slices.ContainsFunc(watched.Overlapping(route), isWider)) {
			routes = append(routes, route)
		}
	}
	return routes
}
