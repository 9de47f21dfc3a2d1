package apitype

import (
	"go/types"
	"slices"

	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Enum is the values that one +kubebuilder:validation:Enum allows.
type Enum struct {
	Values []string
	// Package holds the marker.
	Package *types.Package
	// Replaced says that controller-gen uses a later line of the same comment.
	Replaced bool
}

// Enums returns the enums of the string at the end of the route: its type's, and its field's.
func (r Route) Enums() (enums []Enum) {
	t, field := r.End(), r.LastField()
	if !t.IsString() {
		return nil
	}
	add := func(pkg *types.Package, lists [][]string) {
		for i, list := range lists {
			enums = append(enums, Enum{Values: list, Package: pkg, Replaced: i < len(lists)-1})
		}
	}
	if named, ok := t.Go.(*types.Named); ok {
		add(named.Obj().Pkg(), enumsIn(t.Tags, toolmarkers.DescribesType, "Enum"))
	}
	_, inField := r.CutAtField(field)
	switch inner := slices.DeleteFunc(slices.Clone(inField[1:]), func(hop Hop) bool { return hop.Kind == plan.StepDeref }); {
	case len(inner) == 0:
		add(field.Var.Pkg(), enumsIn(field.Tags, toolmarkers.DescribesField, "Enum"))
	case len(inner) == 1 && inner[0].From.Kind == List:
		add(field.Var.Pkg(), enumsIn(field.Tags, toolmarkers.DescribesField, "items:Enum"))
	}
	return enums
}
