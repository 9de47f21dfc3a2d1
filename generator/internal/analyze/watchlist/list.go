// Package watchlist says which parts of a kind a marker watches, ignores or takes in
// any order. Both a comparison and a hash are planned from such a list.
package watchlist

import (
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
)

// List is what one marker watches of a kind.
type List struct {
	Kind *kind.Kind
	// At is the position of the marker.
	At        token.Pos
	paths     []watchedPath
	Modifiers []Modifier
	// summary names the paths for a reader.
	summary []string
	// Open says that top-level fields added later are watched, and WithStatus that a status is too.
	Open, WithStatus bool
	// Related says that Kind is the other side of a relation, and not the subject.
	Related bool
}

type watchedPath struct {
	route apitype.Route
	pos   token.Pos
	// named is set for a path that the user wrote, which overrules +kube:ignore.
	named bool
}

// AddNamed watches a path that the user wrote at pos.
func (w *List) AddNamed(route apitype.Route, pos token.Pos) {
	w.add(watchedPath{route, pos, true}, route.String())
}

func (w *List) add(path watchedPath, summary string) {
	w.paths = append(w.paths, path)
	if summary != "" && !slices.Contains(w.summary, summary) {
		w.summary = append(w.summary, summary)
	}
}

// UnignoredSummary names the watched paths for a reader, without those that are ignored whole.
func (w *List) UnignoredSummary() []string {
	ignored := map[string]bool{}
	for _, path := range w.paths {
		if w.Ignores(path.route) {
			ignored[path.route.String()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(w.summary), func(path string) bool { return ignored[path] })
}

// MeetsBulk reports whether a watched path meets what a cache plan drops from metadata.
func (w *List) MeetsBulk() bool {
	return slices.ContainsFunc(w.paths, func(p watchedPath) bool { return p.route.MeetsBulk() && !w.Ignores(p.route) })
}

// IgnoredPaths names the paths in ignore= for a reader.
func (w *List) IgnoredPaths() (paths []string) {
	for _, m := range w.Modifiers {
		if !m.Unordered {
			paths = append(paths, m.Route.String())
		}
	}
	return paths
}

func (w *List) covers(route apitype.Route) bool {
	return slices.ContainsFunc(w.paths, func(p watchedPath) bool { return p.route.Covers(route) })
}

// Ignores reports whether an ignore= path covers a route.
func (w *List) Ignores(route apitype.Route) bool {
	return slices.ContainsFunc(w.Modifiers, func(m Modifier) bool { return !m.Unordered && m.Route.Covers(route) })
}

// ModifiersOn returns the modifiers that overlap any of the routes.
func (w *List) ModifiersOn(routes ...apitype.Route) []Modifier {
	return slices.DeleteFunc(slices.Clone(w.Modifiers), func(m Modifier) bool { return !slices.ContainsFunc(routes, m.Route.Overlaps) })
}

// FieldMarkers returns the markers that change how the insides of the watched paths are compared.
func (w *List) FieldMarkers() (found []*load.Marker) {
	walked := map[*apitype.Type]bool{}
	for _, path := range w.paths {
		var fields []*apitype.Field
		if end := path.route.End(); !walked[end] {
			fields, walked[end] = end.ReachableFields(apitype.HasAnyMarker), true
		}
		for _, field := range append(fields, path.route.LastField()) {
			for _, marker := range field.Markers {
				if marker.Name == "unordered" || marker.Name == "compare" || marker.Name == "ignore" && field != path.route.LastField() {
					found = append(found, marker)
				}
			}
		}
	}
	return found
}

// Metadata returns the route to a field of the object's metadata.
func (w *List) Metadata(name string) apitype.Route {
	for _, member := range w.Kind.Object.Members() {
		if member.Route.End().IsMeta("ObjectMeta") {
			return member.Route.Then(member.Route.End().Member(name)...)
		}
	}
	return nil
}
