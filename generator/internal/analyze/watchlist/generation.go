package watchlist

import (
	"fmt"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/markers"
)

// NeedsGeneration reports whether a new generation has to pass though no watched field differs.
// An edit that adds debug: false raises it, and looks like no change in Go.
func (w *List) NeedsGeneration() bool {
	generation := w.Metadata("generation")
	return generation != nil && w.Kind.ObservedGeneration() != "" && w.Kind.SpecParts() != nil && w.UnwatchedSpec() == "" && !w.covers(generation)
}

// TakeIgnoredGeneration reports whether ignore= names a generation that would
// otherwise pass. It removes that path, which has no comparison to act on.
func (w *List) TakeIgnoredGeneration() bool {
	if !w.NeedsGeneration() {
		return false
	}
	generation := w.Metadata("generation")
	ignored := w.Ignores(generation)
	w.Modifiers = slices.DeleteFunc(w.Modifiers, func(m Modifier) bool { return m.Route.Same(generation) })
	return ignored
}

// UnwatchedSpec names a part of the spec that is not watched, or returns "".
func (w *List) UnwatchedSpec() string {
	for _, route := range w.Kind.SpecParts() {
		if part := w.unwatchedPart(route); part != "" {
			return part
		}
	}
	return ""
}

// WatchesGeneration reports whether a change of metadata.generation counts.
func (w *List) WatchesGeneration() bool {
	generation := w.Metadata("generation")
	return w.covers(generation) && !w.Ignores(generation)
}

// unwatchedPart names something at or under route that is not watched, or returns "".
func (w *List) unwatchedPart(route apitype.Route) string {
	for _, m := range w.Modifiers {
		switch {
		case !m.Route.Overlaps(route):
		case m.Unordered:
			return "the order of " + m.Route.String()
		default:
			return m.Route.String()
		}
	}
	if w.covers(route) {
		for _, field := range append(route.End().ReachableFields(apitype.HasAnyMarker), route.LastField()) {
			if part := w.leftOutByMarker(field); part != "" {
				return part
			}
		}
		return ""
	}
	inner := route.Dereferenced()
	members := inner.End().Members()
	if members == nil || !slices.ContainsFunc(w.paths, func(p watchedPath) bool { return route.Covers(p.route) }) {
		return route.String()
	}
	for _, member := range members {
		if part := w.unwatchedPart(inner.Then(member.Route...)); part != "" {
			return part
		}
	}
	if inner.End().HasOneof {
		return "a oneof in " + route.String()
	}
	return ""
}

// leftOutByMarker names what a field's own markers keep a comparison from seeing, or returns "".
func (w *List) leftOutByMarker(field *apitype.Field) string {
	isNamed := slices.ContainsFunc(w.paths, func(p watchedPath) bool { return p.named && p.route.LastField() == field })
	switch name := field.Var.Name(); {
	case apitype.HasMarker[markers.Ignore](field) && !isNamed:
		return "the ignored field " + name
	case apitype.HasMarker[markers.Unordered](field):
		return "the order of the field " + name
	case apitype.HasMarker[markers.Compare](field):
		return fmt.Sprintf("the differences that %s overlooks in the field %s", apitype.MarkerOn[markers.Compare](field).Args, name)
	default:
		return ""
	}
}
