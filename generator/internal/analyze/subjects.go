package analyze

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// subject is an object type under one name, and the markers that are about it.
type subject struct {
	name    string
	kind    *kind
	markers []*load.Marker
	sources []string
	// primary is what the unnamed predicate watches, once that is planned without errors.
	primary *watchList
}

// site is a +kube:ref or +kube:index marker, and one place in its subject that it is about.
type site struct {
	marker *load.Marker
	route  apitype.Route
}

func (a *analyzer) subjects(inputs []*load.Input) (all []*subject) {
	var subjectMarkers []*load.Marker
	for _, input := range inputs {
		for _, marker := range input.Markers {
			a.packageOf[marker] = input.ImportPath
			if _, isResource := marker.Args.(markers.Resource); isResource {
				a.addResource(marker)
			} else if marker.Place != markers.OnField {
				subjectMarkers = append(subjectMarkers, marker)
			}
		}
	}
	add := func(name *types.TypeName, k *kind, source string) *subject {
		at := slices.IndexFunc(all, func(s *subject) bool { return s.name == name.Name() && s.kind == k })
		if at < 0 {
			at, all = len(all), append(all, &subject{name: name.Name(), kind: k})
		}
		all[at].sources = append(all[at].sources, source)
		return all[at]
	}
	for _, marker := range subjectMarkers {
		name := a.subjectOf(marker)
		if name != nil && !name.Exported() {
			a.errorf(marker.Pos, "%s is not exported, so the output package cannot use it; export it", name.Name())
		} else if k := a.kindOf(name, marker.At("for", 0, 0)); k != nil {
			s := add(name, k, a.packageOf[marker])
			s.markers = append(s.markers, marker)
		}
	}

	for _, input := range inputs {
		for _, name := range a.universe.TypesOf(input) {
			if marker := a.ownSiteMarker(name, input); marker != nil {
				if k := a.kindOf(name, marker.Pos); k != nil {
					add(name, k, input.ImportPath)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(x, y *subject) int { return cmp.Compare(x.name, y.name) })
	return all
}

// ownSiteMarker returns a field marker of input that makes an object type a subject without a marker of its own.
func (a *analyzer) ownSiteMarker(name *types.TypeName, input *load.Input) *load.Marker {
	isOwn := func(marker *load.Marker) bool {
		return marker.Place == markers.OnField && (marker.Name == "ref" || marker.Name == "index") && a.packageOf[marker] == input.ImportPath
	}
	named, isNamed := name.Type().(*types.Named)
	if !isNamed || named.TypeParams() != nil || !slices.ContainsFunc(input.Markers, isOwn) || !a.model.Of(named).IsObject() {
		return nil
	}
	// A template embeds metadata too, but has no list.
	if !a.universe.HasListType(input.ImportPath, name.Name()+"List") {
		return nil
	}
	for _, field := range a.model.Of(named).ReachableFields(func(*apitype.Field) bool { return true }) {
		if at := slices.IndexFunc(field.Markers, isOwn); at >= 0 {
			return field.Markers[at]
		}
	}
	return nil
}

// subjectOf returns the type that a type-level or package-level marker is about.
func (a *analyzer) subjectOf(marker *load.Marker) *types.TypeName {
	return a.lookup(marker, a.packageOf[marker], "for", 0, cmp.Or(marker.For(), marker.TypeName))
}

func (a *analyzer) planSubject(s *subject) *plan.Subject {
	planned := &plan.Subject{Name: s.name, Kind: s.kind.Kind}
	a.checkFieldMarkers(s.kind.object)
	var controllers []*load.Marker
	var unnamed *plan.Predicate
	for _, marker := range s.markers {
		switch args := marker.Args.(type) {
		case markers.Predicate:
			predicate := a.predicate(s, marker, args)
			planned.Predicates = append(planned.Predicates, predicate)
			if args.Name == "" {
				unnamed = predicate
			}
		case markers.Normalize:
			planned.Normalizer = new(a.declare(s.name+"Normalizer", marker))
		case markers.Owns:
			if ownership := a.ownership(s, marker, args); ownership != nil {
				planned.Owns = append(planned.Owns, ownership)
			}
		case markers.Controller:
			controllers = append(controllers, marker)
		}
	}
	refs := sitesOf(a, s, func(args markers.Ref) string { return args.Path })
	planned.Refs = a.references(s, refs)
	planned.Indexes = a.indexes(s, sitesOf(a, s, func(args markers.Index) string { return args.Path }))
	for _, marker := range controllers {
		if unnamed == nil {
			unnamed = a.predicate(s, marker, markers.Predicate{})
			planned.Predicates = slices.Insert(planned.Predicates, 0, unnamed)
		}
		planned.Controller = a.controller(planned, marker, unnamed)
		if s.primary != nil {
			a.warnOfUnwatchedRefs(s, refs, unnamed.Rules)
		}
	}
	if len(planned.Predicates)+len(planned.Owns)+len(planned.Refs)+len(planned.Indexes) == 0 && planned.Normalizer == nil {
		return nil
	}
	return planned
}

// sitesOf returns the places that a subject's markers of one kind are about.
func sitesOf[A markers.Args](a *analyzer, s *subject, pathOf func(A) string) (sites []site) {
	for _, marker := range s.markers {
		args, ok := marker.Args.(A)
		if !ok {
			continue
		}
		if pathOf(args) == "" {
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
