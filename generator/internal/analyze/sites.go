package analyze

import (
	"maps"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// site is a marker such as +kube:ref or +kube:index, and one place in its subject that it is about.
type site struct {
	marker *load.Marker
	// route is nil for a marker with func=.
	route apitype.Route
}

const unusedSite = "no subject of this run reaches this field; it must be an exported JSON field inside a marked object, or inside an object of this package that has a list type"

// sitesOf returns the places that a subject's markers of one kind are about.
func sitesOf[A markers.Args](a *analyzer, s *subject, pathOf func(A) string) (sites []site) {
	for marker, args := range markersOf[A](s) {
		if marker.Has("func") && marker.Has("path") {
			a.errorf(marker.At("func", 0, 0), "func= stands in place of path=; remove one, or write a marker for each")
		} else if marker.Has("func") {
			sites = append(sites, site{marker, nil})
		} else if pathOf(args) == "" {
			a.errorf(marker.Pos, "%s%s needs path= here, as in path=spec.name; or move the marker to the field", markers.Prefix, marker.Name)
		} else if route := a.route(s.kind, marker, "path", 0, pathOf(args)); route != nil {
			sites = append(sites, site{marker, route})
		}
	}
	for _, field := range s.kind.object.ReachableFields(hasMarker[A]) {
		for _, marker := range field.Markers {
			if _, ok := marker.Args.(A); !ok {
				continue
			}
			if marker.Has("func") {
				a.errorf(marker.At("func", 0, 0), "the function in func= takes the whole object; move the marker to the object's type")
				continue
			}
			if marker.Has("path") {
				a.errorf(marker.At("path", 0, 0), "a marker on a field is about that field; remove path=, or move the marker to the object's type")
				continue
			}
			for _, route := range a.routesTo(s, field, marker) {
				sites = append(sites, site{marker, route})
			}
		}
	}
	return sites
}

// routesTo returns the routes from a subject to a field that carries marker.
func (a *analyzer) routesTo(s *subject, field *apitype.Field, marker *load.Marker) []apitype.Route {
	a.used[marker] = true
	if _, known := a.packageOf[marker]; !known {
		a.packageOf[marker] = field.Var.Pkg().Path()
	}
	routes, err := s.kind.object.RoutesTo(field)
	if err != nil {
		a.errorf(marker.Pos, "cannot follow %s to this field: %v; name the paths that matter in a marker on %[1]s", s.name, err)
		return nil
	}
	return routes
}

// markersAt returns the markers of some sites. The sites of one marker stand together.
func markersAt(sites []site) (all []*load.Marker) {
	for _, at := range sites {
		all = append(all, at.marker)
	}
	return slices.Compact(all)
}

// siteGroup is the sites that share one generated function.
type siteGroup struct {
	name    string
	sites   []site
	markers []*load.Marker
}

// groupSites groups sites by name, in order of name. It leaves out those whose name is "".
func groupSites(sites []site, nameOf func(site) string) (groups []siteGroup) {
	byName := map[string][]site{}
	for _, at := range sites {
		if name := nameOf(at); name != "" {
			byName[name] = append(byName[name], at)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		groups = append(groups, siteGroup{name, byName[name], markersAt(byName[name])})
	}
	return groups
}
