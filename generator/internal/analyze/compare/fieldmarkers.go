package compare

import (
	"go/types"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// CheckFieldMarkers reports the comparison markers inside an object that do not suit their field, or each other.
func (p *Planner) CheckFieldMarkers(object *apitype.Type) {
	for _, field := range object.ReachableFields(apitype.HasAnyMarker) {
		seen := map[string]*load.Marker{}
		for _, marker := range field.Markers {
			if first := seen[marker.Name]; first == nil {
				seen[marker.Name] = marker
			} else if !marker.Takes("path") { // Only a marker that is about a place may repeat.
				p.log.Errorf(marker.Pos, "this field has a %s%s already, at %s; remove one", markers.Prefix, marker.Name, p.log.Place(first.Pos))
			}
		}
		for _, pair := range [][2]string{{"watch", "ignore"}, {"unordered", "compare"}} {
			if seen[pair[0]] != nil && seen[pair[1]] != nil {
				p.log.Errorf(max(seen[pair[0]].Pos, seen[pair[1]].Pos), "%s%s and %[1]s%[3]s contradict each other; remove one", markers.Prefix, pair[0], pair[1])
			}
		}
		value := apitype.Route{apitype.FieldHop(nil, field)}.Dereferenced().End()
		if marker := seen["unordered"]; marker != nil && value.Kind != apitype.List {
			p.log.Errorf(marker.Pos, "+kube:unordered is for lists, and %s has type %s; remove it, or name a list inside with unordered=", field.Var.Name(), field.Type)
		}
		if seen["compare"] != nil {
			p.customComparison(field)
		}
	}
}

// customComparison checks the function in a field's +kube:compare.
func (p *Planner) customComparison(field *apitype.Field) plan.Comparison {
	marker, pkg := apitype.MarkerOn[markers.Compare](field), field.Var.Pkg()
	name, at := string(marker.Args.(markers.Compare)), marker.At("", 0, 0)
	qualifier := func(other *types.Package) string {
		if other == pkg {
			return ""
		}
		return apitype.ImportName(other)
	}
	want := "func(a, b " + types.TypeString(field.Var.Type(), qualifier) + ") bool"
	function, isFunc := pkg.Scope().Lookup(name).(*types.Func)
	switch {
	case !isFunc:
		p.log.NoFunction(at, pkg.Name(), name, p.universe.FuncNames(pkg.Path()), "; declare it as a "+want)
	case !p.speller.Use(function):
		p.log.Errorf(at, "the output package cannot call %s.%s, which is unexported or internal; export it", pkg.Name(), name)
	case !comparesType(function.Signature(), field.Var.Type()):
		p.log.Errorf(at, "%s is a %s; to compare %s it must be a %s", name, types.TypeString(function.Type(), qualifier), field.Var.Name(), want)
	}
	return plan.Custom{ImportPath: pkg.Path(), Name: name}
}

func comparesType(signature *types.Signature, t types.Type) bool {
	params, results := signature.Params(), signature.Results()
	return signature.TypeParams() == nil && !signature.Variadic() && params.Len() == 2 && results.Len() == 1 &&
		types.Identical(results.At(0).Type(), types.Typ[types.Bool]) &&
		types.AssignableTo(t, params.At(0).Type()) && types.Identical(params.At(0).Type(), params.At(1).Type()) &&
		params.At(0).Type() != types.Typ[types.Invalid]
}
