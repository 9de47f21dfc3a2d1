package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// jointLines returns a line for each set of paths that lead into the items of
// one unordered list. Their own lines see a multiset each, and so miss two items
// that trade values, as when Ready turns False while DiskPressure turns True.
func (a *analyzer) jointLines(w *watchList, routes []apitype.Route) (lines []plan.Line) {
	var sets [][]apitype.Route
	for _, route := range routes {
		for _, other := range routes {
			if partner := w.partner(route, other); partner != nil {
				sets = join(sets, route, partner)
			}
		}
	}
	for _, set := range sets {
		s := scopeOfParts(set)
		s.modifiers = w.modifiersOn(set...)
		if body := a.compare(w.kind.object, s); body != nil {
			lines = append(lines, plan.Line{Path: s.rest.String(), Compare: a.lineHelper(w, s, "Together", body)})
		}
	}
	return lines
}

// partner returns what other watches of the unordered items that route leads into, or nil.
func (w *watchList) partner(route, other apitype.Route) apitype.Route {
	if route.Same(other) {
		return nil
	}
	for i, hop := range route {
		items := route[:i+1]
		switch {
		case hop.From.Kind != apitype.List || !w.isUnordered(route[:i]) || !items.Overlaps(other):
		case len(other) <= i:
			// A wider path leaves out what route names only for a field's marker.
			if !items.Same(route) {
				return items
			}
		case !route[i:i+1].IsUnique() || !route[i:i+1].Same(other[i:i+1]):
			return other
		}
	}
	return nil
}

// isUnordered reports whether a path or a marker says so of a list that route leads to.
func (w *watchList) isUnordered(route apitype.Route) bool {
	field := route.LastField()
	_, inField := route.CutAtField(field)
	return hasMarker[markers.Unordered](field) && len(inField) == 1+len(apitype.Derefs(field.Type)) ||
		slices.ContainsFunc(w.modifiers, func(m modifier) bool { return m.unordered && len(m.route) == len(route) && m.route.Overlaps(route) })
}

// join puts two routes into one set, with all that share a set with either.
func join(sets [][]apitype.Route, pair ...apitype.Route) [][]apitype.Route {
	var joined []apitype.Route
	sets = slices.DeleteFunc(sets, func(set []apitype.Route) bool {
		holds := slices.ContainsFunc(set, pair[0].Same) || slices.ContainsFunc(set, pair[1].Same)
		if holds {
			joined = append(joined, set...)
		}
		return holds
	})
	for _, route := range pair {
		if !slices.ContainsFunc(joined, route.Same) {
			joined = append(joined, route)
		}
	}
	return append(sets, joined)
}

// scopeOfParts follows routes for as long as they go together. Where they pick
// items that overlap, it takes all that any might.
func scopeOfParts(routes []apitype.Route) scope {
	var rest apitype.Route
	for len(routes) > 1 {
		if _, others := firstGroup(routes); others != nil {
			return scope{rest: rest, parts: routes}
		}
		hop := apitype.EachHop(routes[0][0].From)
		var tails []apitype.Route
		for _, route := range routes {
			if !slices.ContainsFunc(routes, func(other apitype.Route) bool { return !route[0].Covers(other[0]) }) {
				hop = route[0]
			}
			if !slices.ContainsFunc(tails, route[1:].Same) {
				tails = append(tails, route[1:])
			}
		}
		rest, routes = rest.Then(hop), tails
	}
	return scope{rest: rest.Then(routes[0]...)}
}

// firstGroup splits off the routes whose first hops overlap with that of the first route, directly or through others.
func firstGroup(routes []apitype.Route) (group, others []apitype.Route) {
	// A route that ends at a field keeps its hop, since the field's marker says how to compare it.
	goesOn := func(route apitype.Route) bool { return len(route) > 1 || len(route) == 1 && route[0].Field == nil }
	group, others = routes[:1:1], routes[1:]
	for i := 0; i < len(group); i++ {
		var apart []apitype.Route
		for _, route := range others {
			if goesOn(route) && goesOn(group[i]) && route[0].Overlaps(group[i][0]) {
				group = append(group, route)
			} else {
				apart = append(apart, route)
			}
		}
		others = apart
	}
	return group, others
}

// compareParts compares several parts of one value.
func (a *analyzer) compareParts(t *apitype.Type, s scope) plan.Comparison {
	var all plan.All
	for parts := s.parts; parts != nil; {
		var group []apitype.Route
		group, parts = firstGroup(parts)
		inner := scopeOfParts(group)
		inner.modifiers, inner.field = s.modifiers, s.field
		all = appendComparison(all, a.compare(t, inner))
	}
	if all == nil {
		return plan.Unwatched
	}
	return all
}
