package compare

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// jointLines returns a line for each set of paths that lead into the items of one unordered list.
//
// Take conditions[*].type and conditions[*].status. If Ready turns False while DiskPressure turns
// True, the types are the same multiset as before, and so are the statuses. Only a comparison of
// both paths together sees the change.
func (p *Planner) jointLines(w *watchlist.List, routes []apitype.Route) (lines []plan.Line) {
	for _, set := range w.JointSets(routes) {
		s := scopeOfParts(set)
		s.modifiers = w.ModifiersOn(set...)
		if body := p.compare(w.Kind.Object, s); body != nil {
			lines = append(lines, plan.Line{Path: s.rest.String(), Compare: p.lineHelper(w, s, "Together", body)})
		}
	}
	return lines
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
	var groups apitype.RouteGroups
	var hops apitype.RouteSet
	var firstWithHop []apitype.Route
	for _, route := range routes {
		groups.Add(route)
		// A route that ends at a field stays alone, since the field's marker says how to compare it.
		if len(route) == 0 || len(route) == 1 && route[0].Field != nil {
			continue
		}
		number, isNew := hops.Add(route[:1])
		if !isNew {
			groups.Join(route, firstWithHop[number])
			continue
		}
		firstWithHop = append(firstWithHop, route)
		for _, other := range hops.Overlapping(route[:1]) {
			groups.Join(route, firstWithHop[other])
		}
	}
	return groups.Groups()
}

// compareParts compares several parts of one value. Each follows the scope's rest
// for itself, since a nil pointer on the way is no different from one in the part.
func (p *Planner) compareParts(t *apitype.Type, s scope) plan.Comparison {
	var all plan.All
	var ifNoneCanFail plan.Comparison // It stays nil if every part is ignored.
	for _, group := range groupByFirstHop(s.parts) {
		inner := scopeOfParts(group)
		inner.rest, inner.modifiers, inner.field = s.rest.Then(inner.rest...), s.modifiers, s.field
		if part := p.compare(t, inner); part != nil {
			all, ifNoneCanFail = appendComparison(all, part), plan.Unwatched
		}
	}
	if all == nil {
		return ifNoneCanFail
	}
	return all
}
