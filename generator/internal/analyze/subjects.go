package analyze

import (
	"cmp"
	"go/types"
	"iter"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// subject is an object type under one name, and the markers that are about it.
type subject struct {
	// name has no prefix. Messages use it.
	name    string
	claim   claim
	kind    *kind
	markers []*load.Marker
	sources []string
	planned *plan.Subject

	// unnamed is the unnamed predicate, if there is one, and primary what it watches, if it has no errors.
	unnamed *plan.Predicate
	primary *watchList
	// references lists where the subject names other objects. Its controller has to see those places change.
	references []namingSites
}

// add puts a feature at the end of the subject's output.
func (s *subject) add(feature plan.Feature) {
	s.planned.Features = append(s.planned.Features, feature)
}

// markersOf yields the markers of one kind that stand on a subject, or that name it with for=.
func markersOf[A markers.Args](s *subject) iter.Seq2[*load.Marker, A] {
	return func(yield func(*load.Marker, A) bool) {
		for _, marker := range s.markers {
			if args, ok := marker.Args.(A); ok && !yield(marker, args) {
				return
			}
		}
	}
}

func (a *analyzer) subjects(inputs []*load.Input) (all []*subject) {
	var subjectMarkers []*load.Marker
	for _, input := range inputs {
		for _, marker := range input.Markers {
			a.packageOf[marker] = input.ImportPath
			if p := plannerOf(marker.Name); p.describe != nil {
				p.describe(a, marker)
			} else if p.subject != nil && marker.Place != markers.OnField {
				subjectMarkers = append(subjectMarkers, marker)
			}
		}
	}
	add := func(written *types.TypeName, k *kind, source string) *subject {
		name, chosen := written.Name(), false
		if name == k.Name {
			name, chosen = a.nameOfKind(k)
		}
		at := slices.IndexFunc(all, func(s *subject) bool { return s.name == name && s.kind == k })
		if at < 0 {
			a.checkFieldMarkers(k.object)
			at, all = len(all), append(all, &subject{name: name, claim: claim{kind: k.Kind, name: name, chosen: chosen}, kind: k, planned: &plan.Subject{Kind: k.Kind}})
		}
		all[at].sources = append(all[at].sources, source)
		return all[at]
	}
	for _, marker := range subjectMarkers {
		name := a.subjectOf(marker)
		if name != nil && !name.Exported() {
			a.errorf(marker.Pos, "%s is not exported, so the output package cannot use it; export it", name.Name())
		} else if k := a.subjectKind(name, marker); k != nil {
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

// subjectKind returns the kind that a marker is about, or the struct if the marker takes one.
func (a *analyzer) subjectKind(name *types.TypeName, marker *load.Marker) *kind {
	at := marker.At("for", 0, 0)
	if name == nil || !plannerOf(marker.Name).takesStructs || len(a.universe.MissingImports(name.Pkg().Path())) > 0 {
		return a.kindOf(name, at)
	}
	named, isNamed := types.Unalias(name.Type()).(*types.Named)
	if isNamed && named.TypeParams() == nil {
		if t := a.model.Of(named); t.IsObject() || t.Kind == apitype.Struct && !t.Sealed {
			return a.kindNamed(name, named.Obj(), at)
		}
	}
	a.errorf(at, "%s%s is for a named struct with JSON fields and no type parameters, and %s is none; name a struct that holds it, and its path in fields", markers.Prefix, marker.Name, name.Name())
	return nil
}

// ownSiteMarker returns a field marker of input that makes an object type a subject without a marker of its own.
func (a *analyzer) ownSiteMarker(name *types.TypeName, input *load.Input) *load.Marker {
	isOwn := func(marker *load.Marker) bool {
		return marker.Place == markers.OnField && plannerOf(marker.Name).hasSites && a.packageOf[marker] == input.ImportPath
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
