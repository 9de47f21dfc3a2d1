package analyze

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// findSubjects returns the subjects of the inputs' markers, by name.
func (a *analyzer) findSubjects(inputs []*load.Input) (all []*subject.Subject) {
	var subjectMarkers []*load.Marker
	for _, input := range inputs {
		for _, marker := range input.Markers {
			if p := plannerOf(marker.Name); p.describe != nil {
				p.describe(a, marker)
			} else if p.subject != nil && marker.Place != markers.OnField {
				subjectMarkers = append(subjectMarkers, marker)
			}
		}
	}
	add := func(written *types.TypeName, k *kind.Kind, source string) *subject.Subject {
		name, chosen := written.Name(), false
		if name == k.Name {
			name, chosen = a.kinds.NameOf(k)
		}
		at := slices.IndexFunc(all, func(s *subject.Subject) bool { return s.Name == name && s.Kind == k })
		if at < 0 {
			a.comparer.CheckFieldMarkers(k.Object)
			at, all = len(all), append(all, subject.New(k, name, chosen, a.functions))
		}
		all[at].Sources = append(all[at].Sources, source)
		return all[at]
	}
	for _, marker := range subjectMarkers {
		name := a.kinds.SubjectOf(marker)
		if name != nil && !name.Exported() {
			a.log.Errorf(marker.Pos, "%s is not exported, so the output package cannot use it; export it", name.Name())
		} else if k := a.subjectKind(name, marker); k != nil {
			s := add(name, k, marker.Home)
			s.Markers = append(s.Markers, marker)
		}
	}

	for _, input := range inputs {
		for _, name := range a.universe.TypesOf(input) {
			if marker := a.ownSiteMarker(name, input); marker != nil {
				if k := a.kinds.Of(name, marker.Pos); k != nil {
					add(name, k, input.ImportPath)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(x, y *subject.Subject) int { return cmp.Compare(x.Name, y.Name) })
	return all
}

func (a *analyzer) subjectKind(name *types.TypeName, marker *load.Marker) *kind.Kind {
	if plannerOf(marker.Name).takesStructs {
		return a.kinds.OfKindOrStruct(name, marker)
	}
	return a.kinds.Of(name, marker.At("for", 0, 0))
}

// ownSiteMarker returns a field marker of input that makes an object type a subject without a marker of its own.
func (a *analyzer) ownSiteMarker(name *types.TypeName, input *load.Input) *load.Marker {
	isOwn := func(marker *load.Marker) bool {
		return marker.Place == markers.OnField && plannerOf(marker.Name).hasSites && marker.Home == input.ImportPath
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

// nameSubjects gives a prefix to each subject whose functions would have the names of another's.
func nameSubjects(subjects []*subject.Subject) {
	var claims []*naming.Claim
	for _, s := range subjects {
		claims = append(claims, s.Claim)
	}
	naming.Qualify(claims)
	for _, s := range subjects {
		s.Planned.Name, s.Planned.Renamed = s.Claim.FullName(), s.Claim.IsRenamed()
	}
}
