package watchlist

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Overlooked lists the changes under the watched paths that field markers and unordered= keep from counting.
func (w *List) Overlooked() (all []plan.Overlooked) {
	for _, m := range w.Modifiers {
		if m.Unordered {
			all = append(all, plan.Overlooked{Path: m.Route.String(), How: plan.OverlookedOrder})
		}
	}
	compared := w.ComparedRoutes()
	for _, field := range w.Kind.Object.ReachableFields(apitype.HasAnyMarker) {
		var overlooked plan.Overlooked
		switch {
		case apitype.HasMarker[markers.Ignore](field):
		case apitype.HasMarker[markers.Unordered](field):
			overlooked.How = plan.OverlookedOrder
		case apitype.HasMarker[markers.Compare](field):
			overlooked.How, overlooked.Func = plan.OverlookedByFunc, string(apitype.MarkerOn[markers.Compare](field).Args.(markers.Compare))
		default:
			continue
		}
		routes, err := w.Kind.Object.RoutesTo(field)
		// A field of a recursive type has no end of paths.
		if holds := func(route apitype.Route) bool {
			return len(route.End().ReachableFields(func(other *apitype.Field) bool { return other == field })) > 0
		}; err != nil && slices.ContainsFunc(compared, holds) {
			overlooked.Path, overlooked.AtAnyDepth = field.JSONName, true
			all = append(all, overlooked)
		}
		for _, route := range routes {
			if err == nil && w.hides(route, compared, overlooked.How) {
				overlooked.Path = route.String()
				all = append(all, overlooked)
			}
		}
	}
	return all
}

// hides reports whether the marker on a route's last field makes a difference to what is compared.
func (w *List) hides(route apitype.Route, compared []apitype.Route, how plan.Overlooking) bool {
	if w.Ignores(route) || route[:len(route)-1].IsIgnored() && !slices.ContainsFunc(compared, func(other apitype.Route) bool { return other.IsIgnored() && other.Covers(route) }) {
		return false
	}
	if how != plan.OverlookedField {
		return slices.ContainsFunc(compared, route.Overlaps)
	}
	// A path that names the field overrules its marker.
	if slices.ContainsFunc(compared, route.Same) {
		return false
	}
	isTopLevel := !slices.ContainsFunc(route[:len(route)-1], func(hop apitype.Hop) bool { return hop.Field == nil || !hop.Field.Inline })
	return w.Open && isTopLevel || slices.ContainsFunc(compared, func(other apitype.Route) bool { return len(other) < len(route) && other.Overlaps(route) })
}
