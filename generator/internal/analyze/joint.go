package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// jointLines returns a line for each set of paths that lead into the items of one unordered list.
//
// Take conditions[*].type and conditions[*].status. If Ready turns False while DiskPressure turns
// True, the types are the same multiset as before, and so are the statuses. Only a comparison of
// both paths together sees the change.
func (a *analyzer) jointLines(w *watchList, routes []apitype.Route) (lines []plan.Line) {
	for _, set := range w.jointSets(routes) {
		s := scopeOfParts(set)
		s.modifiers = w.modifiersOn(set...)
		if body := a.compare(w.kind.object, s); body != nil {
			lines = append(lines, plan.Line{Path: s.rest.String(), Compare: a.lineHelper(w, s, "Together", body)})
		}
	}
	return lines
}

// jointSets returns the sets of routes that must be compared together. The routes must be distinct.
func (w *watchList) jointSets(routes []apitype.Route) [][]apitype.Route {
	// entering holds, for each way to the items of an unordered list, the routes that take it.
	var watched, ways apitype.RouteSet
	entering := map[int][]apitype.Route{}
	for _, route := range routes {
		watched.Add(route)
		for _, items := range w.unorderedItemsOn(route) {
			way, _ := ways.Add(items)
			entering[way] = append(entering[way], route)
		}
	}

	var sets routeGroups
	for way, items := range ways.Routes {
		for _, number := range watched.Overlapping(items) {
			other, candidates := routes[number], entering[way]
			if len(other) >= len(items) && items.Same(other[:len(items)]) {
				candidates = candidates[:1] // Routes that take the same way are joined through the first of them.
			}
			for _, route := range candidates {
				if partner := w.partner(route, other); partner != nil {
					sets.join(route, partner)
				}
			}
		}
	}
	return sets.groups()
}

// partner returns what other watches of the unordered items that route leads into, or nil.
func (w *watchList) partner(route, other apitype.Route) apitype.Route {
	if route.Same(other) {
		return nil
	}
	for _, items := range w.unorderedItemsOn(route) {
		last := len(items) - 1
		switch {
		case !items.Overlaps(other):
			return nil
		case len(other) <= last && items.Same(route):
			return nil
		case len(other) <= last && isIgnored(items[len(other):]):
			return nil // other does not reach this list.
		case len(other) <= last:
			// other watches the whole list, except for a marked field that route names.
			return items
		case items[last:].IsUnique() && items[last:].Same(other[last:last+1]):
			// Both pick the same one item by its key, so there is no second item to trade with here.
		default:
			return other
		}
	}
	return nil
}

// unorderedItemsOn returns each start of a route that ends at the items of an unordered list, shortest first.
func (w *watchList) unorderedItemsOn(route apitype.Route) (starts []apitype.Route) {
	for i, hop := range route {
		if hop.From.Kind == apitype.List && w.isUnordered(route[:i]) {
			starts = append(starts, route[:i+1])
		}
	}
	return starts
}

// isUnordered reports whether unordered= or +kube:unordered applies to the list that route leads to.
func (w *watchList) isUnordered(list apitype.Route) bool {
	// A marker is about the field's own list, and not about the lists in that.
	field := list.LastField()
	if _, inField := list.CutAtField(field); hasMarker[markers.Unordered](field) && len(inField) == 1+len(apitype.Derefs(field.Type)) {
		return true
	}
	return slices.ContainsFunc(w.modifiers, func(m modifier) bool {
		return m.unordered && len(m.route) == len(list) && m.route.Overlaps(list)
	})
}

// scopeOfParts returns the scope of several routes: the start that they share, and the parts in which they go on.
// Where they pick items that overlap, the shared start takes all the items that any of them might.
func scopeOfParts(routes []apitype.Route) scope {
	var shared apitype.Route
	for len(routes) > 1 {
		if len(groupByFirstHop(routes)) > 1 {
			return scope{rest: shared, parts: routes}
		}
		var tails apitype.RouteSet
		for _, route := range routes {
			tails.Add(route[1:])
		}
		shared, routes = shared.Then(widestFirstHop(routes)), tails.Routes
	}
	return scope{rest: shared.Then(routes[0]...)}
}

// widestFirstHop returns the first hop of one route that covers those of all others, or else the hop to every item.
func widestFirstHop(routes []apitype.Route) apitype.Hop {
	widest := routes[0][0]
	for _, route := range routes {
		if route[0].Covers(widest) {
			widest = route[0]
		}
	}
	if slices.ContainsFunc(routes, func(route apitype.Route) bool { return !widest.Covers(route[0]) }) {
		return apitype.EachHop(widest.From)
	}
	return widest
}

// groupByFirstHop groups distinct routes whose first hops overlap, directly or through other routes.
func groupByFirstHop(routes []apitype.Route) [][]apitype.Route {
	var groups routeGroups
	var hops apitype.RouteSet
	var firstWithHop []apitype.Route
	for _, route := range routes {
		groups.add(route)
		// A route that ends at a field stays alone, since the field's marker says how to compare it.
		if len(route) == 0 || len(route) == 1 && route[0].Field != nil {
			continue
		}
		number, isNew := hops.Add(route[:1])
		if !isNew {
			groups.join(route, firstWithHop[number])
			continue
		}
		firstWithHop = append(firstWithHop, route)
		for _, other := range hops.Overlapping(route[:1]) {
			groups.join(route, firstWithHop[other])
		}
	}
	return groups.groups()
}

// compareParts compares several parts of one value. Each follows the scope's rest
// for itself, since a nil pointer on the way is no different from one in the part.
func (a *analyzer) compareParts(t *apitype.Type, s scope) plan.Comparison {
	var all plan.All
	var ifNoneCanFail plan.Comparison // It stays nil if every part is ignored.
	for _, group := range groupByFirstHop(s.parts) {
		inner := scopeOfParts(group)
		inner.rest, inner.modifiers, inner.field = s.rest.Then(inner.rest...), s.modifiers, s.field
		if part := a.compare(t, inner); part != nil {
			all, ifNoneCanFail = appendComparison(all, part), plan.Unwatched
		}
	}
	if all == nil {
		return ifNoneCanFail
	}
	return all
}
