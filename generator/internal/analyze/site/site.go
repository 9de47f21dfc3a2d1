// Package site finds the places in a subject that a marker with path= or func=, or on a field, is about.
package site

import (
	"maps"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/fieldpath"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// Finder finds sites.
type Finder struct {
	log   *finding.Log
	paths *fieldpath.Resolver
}

// NewFinder returns a finder that resolves path= with paths.
func NewFinder(log *finding.Log, paths *fieldpath.Resolver) *Finder {
	return &Finder{log: log, paths: paths}
}

// Of returns the places that a subject's markers of one kind are about.
func Of[A markers.Args](f *Finder, s *subject.Subject, pathOf func(A) string) (sites []subject.Site) {
	for marker, args := range subject.MarkersOf[A](s) {
		sites = append(sites, f.InKind(s.Kind, marker, pathOf(args))...)
	}
	for _, field := range s.Kind.Object.ReachableFields(apitype.HasMarker[A]) {
		for _, marker := range field.Markers {
			if _, ok := marker.Args.(A); !ok {
				continue
			}
			if marker.Has("func") {
				f.log.Errorf(marker.At("func", 0, 0), "the function in func= takes the whole object; move the marker to the object's type")
				continue
			}
			if marker.Has("path") {
				f.log.Errorf(marker.At("path", 0, 0), "a marker on a field is about that field; remove path=, or move the marker to the object's type")
				continue
			}
			for _, route := range f.RoutesTo(s, field, marker) {
				sites = append(sites, subject.Site{Marker: marker, Route: route})
			}
		}
	}
	return sites
}

// InKind returns the place in a kind that a marker's path= or func= is about, or nil after reporting why there is none.
func (f *Finder) InKind(k *kind.Kind, marker *load.Marker, path string) []subject.Site {
	switch {
	case marker.Has("func") && marker.Has("path"):
		f.log.Errorf(marker.At("func", 0, 0), "func= stands in place of path=; remove one, or write a marker for each")
	case marker.Has("func"):
		return []subject.Site{{Marker: marker}}
	case path == "" && marker.Name == "namedBy":
		f.log.Errorf(marker.Pos, "+kube:namedBy needs path=, with the field of %s that holds the name, as in path=spec.clusterName", k.Name)
	case path == "":
		f.log.Errorf(marker.Pos, "%s%s needs path= here, as in path=spec.name; or move the marker to the field", markers.Prefix, marker.Name)
	default:
		if route := f.paths.Route(k, marker, "path", 0, path); route != nil {
			return []subject.Site{{Marker: marker, Route: route}}
		}
	}
	return nil
}

// RoutesTo returns the routes from a subject to a field that carries marker.
func (f *Finder) RoutesTo(s *subject.Subject, field *apitype.Field, marker *load.Marker) []apitype.Route {
	f.log.Use(marker)
	routes, err := s.Kind.Object.RoutesTo(field)
	if err != nil {
		f.log.Errorf(marker.Pos, "cannot follow %s to this field: %v; name the paths that matter in a marker on %[1]s", s.Name, err)
		return nil
	}
	return routes
}

// MarkersAt returns the markers of some sites. The sites of one marker stand together.
func MarkersAt(sites []subject.Site) (all []*load.Marker) {
	for _, at := range sites {
		all = append(all, at.Marker)
	}
	return slices.Compact(all)
}

// Group is the sites that share one generated function.
type Group struct {
	Name    string
	Sites   []subject.Site
	Markers []*load.Marker
}

// GroupBy groups sites by name, in order of name. It leaves out those whose name is "".
func GroupBy(sites []subject.Site, nameOf func(subject.Site) string) (groups []Group) {
	byName := map[string][]subject.Site{}
	for _, at := range sites {
		if name := nameOf(at); name != "" {
			byName[name] = append(byName[name], at)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		groups = append(groups, Group{name, byName[name], MarkersAt(byName[name])})
	}
	return groups
}
