package watchlist

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/markers"
)

// JointSets returns the sets of routes that must be compared together. The routes must be distinct.
func (w *List) JointSets(routes []apitype.Route) [][]apitype.Route {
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

	var sets apitype.RouteGroups
	for way, items := range ways.Routes {
		for _, number := range watched.Overlapping(items) {
			other, candidates := routes[number], entering[way]
			if len(other) >= len(items) && items.Same(other[:len(items)]) {
				candidates = candidates[:1] // Routes that take the same way are joined through the first of them.
			}
			for _, route := range candidates {
				if partner := w.partner(route, other); partner != nil {
					sets.Join(route, partner)
				}
			}
		}
	}
	return sets.Groups()
}

// partner returns what other watches of the unordered items that route leads into, or nil.
func (w *List) partner(route, other apitype.Route) apitype.Route {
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
		case len(other) <= last && items[len(other):].IsIgnored():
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
func (w *List) unorderedItemsOn(route apitype.Route) (starts []apitype.Route) {
	for i, hop := range route {
		if hop.From.Kind == apitype.List && w.isUnordered(route[:i]) {
			starts = append(starts, route[:i+1])
		}
	}
	return starts
}

// IsUnordered reports whether unordered= or +kube:unordered applies to the list that route leads to.
func (w *List) isUnordered(list apitype.Route) bool {
	// A marker is about the field's own list, and not about the lists in that.
	field := list.LastField()
	if _, inField := list.CutAtField(field); apitype.HasMarker[markers.Unordered](field) && len(inField) == 1+len(apitype.Derefs(field.Type)) {
		return true
	}
	return slices.ContainsFunc(w.Modifiers, func(m Modifier) bool {
		return m.Unordered && len(m.Route) == len(list) && m.Route.Overlaps(list)
	})
}
