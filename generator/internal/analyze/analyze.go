// Package analyze checks markers against Go types and turns them into a plan.
// Every mistake that needs types to be seen is found here.
package analyze

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Output is the package that is being planned.
type Output struct {
	Name, ImportPath string
	// Declared holds the names that the user's own files in it declare.
	Declared map[string]token.Position
}

// Used holds the field markers and +kube:resource markers that took effect in a run.
type Used map[*load.Marker]bool

// analyzer plans one output package.
type analyzer struct {
	universe *load.Universe
	model    *apitype.Model
	speller  apitype.Speller
	layouts  apitype.Layouts
	diags    *diag.List
	used     Used
	out      Output
	plan     *plan.Package

	allSubjects []*subject
	// packageOf holds the import path of each input marker's package.
	packageOf map[*load.Marker]string
	resources map[*types.TypeName]*load.Marker
	kinds     map[*types.TypeName]*kind
	functions []function
	helpers   map[string]*plan.Helper
	// inlining holds the structs without a usable name whose comparison is being written out.
	inlining []*apitype.Type
}

// Package plans the output for some inputs. It returns nil if they ask for nothing, or after reporting errors.
func Package(universe *load.Universe, out Output, inputs []*load.Input, diags *diag.List, used Used) *plan.Package {
	if universe.Rejected("resource") {
		return nil // It may state the group, the scope or the name of any kind, and most checks depend on those.
	}
	errorsBefore := diags.Errors()
	model, imports := apitype.NewModel(universe), map[string]string{}
	a := &analyzer{
		universe: universe, model: model, diags: diags, used: used, out: out,
		speller: apitype.Speller{From: out.ImportPath, Imports: imports}, layouts: apitype.Layouts{Model: model},
		plan:      &plan.Package{Name: out.Name, Imports: imports},
		packageOf: map[*load.Marker]string{}, resources: map[*types.TypeName]*load.Marker{}, kinds: map[*types.TypeName]*kind{},
		helpers: map[string]*plan.Helper{},
	}
	subjects := a.subjects(inputs)
	a.planAll(subjects, inputs)
	a.nameFunctions(subjects)
	if diags.Errors() > errorsBefore || len(a.plan.Subjects)+len(a.plan.Features) == 0 {
		return nil
	}
	for _, marker := range a.resources {
		if source, isInput := a.packageOf[marker]; isInput && used[marker] {
			a.plan.Sources = append(a.plan.Sources, source)
		}
	}
	slices.Sort(a.plan.Sources)
	a.plan.Sources = slices.Compact(a.plan.Sources)
	slices.SortFunc(a.plan.Kinds, func(x, y *plan.Kind) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Type.ImportPath, y.Type.ImportPath))
	})
	return a.plan
}

// WarnUnused reports the markers of a run's inputs that took no effect.
func WarnUnused(loader *load.Loader, inputs []*load.Input, used Used, diags *diag.List) {
	for _, input := range inputs {
		for _, marker := range input.Markers {
			if p := plannerOf(marker.Name); !used[marker] && (p.describe != nil || marker.Place == markers.OnField) {
				diags.Warnf(loader.Position(marker.Pos), "%s%s has no effect: %s", markers.Prefix, marker.Name, p.unused)
			}
		}
	}
}

func (a *analyzer) errorf(pos token.Pos, format string, args ...any) {
	a.diags.Errorf(a.universe.Position(pos), format, args...)
}

// lacksf reports an error that a marker with one of some names would prevent, unless such a marker was rejected.
func (a *analyzer) lacksf(names []string, pos token.Pos, format string, args ...any) {
	if a.universe.Rejected(names...) {
		a.diags.Consequence()
	} else {
		a.errorf(pos, format, args...)
	}
}

func (a *analyzer) warnf(pos token.Pos, format string, args ...any) {
	a.diags.Warnf(a.universe.Position(pos), format, args...)
}

// place returns a position as a message quotes it.
func (a *analyzer) place(pos token.Pos) token.Position {
	return a.diags.Relative(a.universe.Position(pos))
}

// markerOn returns a field's marker of one kind, or nil.
func markerOn[A markers.Args](field *apitype.Field) *load.Marker {
	if field != nil {
		for _, marker := range field.Markers {
			if _, ok := marker.Args.(A); ok {
				return marker
			}
		}
	}
	return nil
}

func hasMarker[A markers.Args](field *apitype.Field) bool {
	return markerOn[A](field) != nil
}

func hasAnyMarker(field *apitype.Field) bool {
	return len(field.Markers) > 0
}
