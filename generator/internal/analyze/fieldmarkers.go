package analyze

import (
	"go/types"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// These markers generate no function. They change the comparisons that others ask for.
func init() {
	const notCompared = "no predicate of this run compares this field; it must be an exported JSON field under a watched path, " +
		"and not in a struct that is compared as a whole, such as one that embeds a pointer to an unexported struct"
	planners["watch"] = planner{unused: "no subject of this run both reaches this field and has an unnamed predicate; add +kube:predicate to the object's type"}
	planners["ignore"] = planner{unused: notCompared}
	planners["unordered"] = planner{unused: notCompared}
	planners["compare"] = planner{unused: notCompared}
}

// checkFieldMarkers reports the comparison markers inside an object that do not suit their field, or each other.
func (a *analyzer) checkFieldMarkers(object *apitype.Type) {
	for _, field := range object.ReachableFields(hasAnyMarker) {
		seen := map[string]*load.Marker{}
		for _, marker := range field.Markers {
			if first := seen[marker.Name]; first == nil {
				seen[marker.Name] = marker
			} else if !plannerOf(marker.Name).hasSites {
				a.errorf(marker.Pos, "this field has a %s%s already, at %s; remove one", markers.Prefix, marker.Name, a.place(first.Pos))
			}
		}
		for _, pair := range [][2]string{{"watch", "ignore"}, {"unordered", "compare"}} {
			if seen[pair[0]] != nil && seen[pair[1]] != nil {
				a.errorf(max(seen[pair[0]].Pos, seen[pair[1]].Pos), "%s%s and %[1]s%[3]s contradict each other; remove one", markers.Prefix, pair[0], pair[1])
			}
		}
		value := apitype.Route{apitype.FieldHop(nil, field)}.Dereferenced().End()
		if marker := seen["unordered"]; marker != nil && value.Kind != apitype.List {
			a.errorf(marker.Pos, "+kube:unordered is for lists, and %s has type %s; remove it, or name a list inside with unordered=", field.Var.Name(), field.Type)
		}
		if seen["compare"] != nil {
			a.customComparison(field)
		}
	}
}

// customComparison checks the function in a field's +kube:compare.
func (a *analyzer) customComparison(field *apitype.Field) plan.Comparison {
	marker, pkg := markerOn[markers.Compare](field), field.Var.Pkg()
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
		if closest, ok := markers.Closest(name, a.universe.FuncNames(pkg.Path())); ok {
			a.errorf(at, "package %s has no function %s; did you mean %q?", pkg.Name(), name, closest)
		} else {
			a.errorf(at, "package %s has no function %s; declare it as a %s", pkg.Name(), name, want)
		}
	case !a.speller.Use(function):
		a.errorf(at, "the output package cannot call %s.%s, which is unexported or internal; export it", pkg.Name(), name)
	case !comparesType(function.Signature(), field.Var.Type()):
		a.errorf(at, "%s is a %s; to compare %s it must be a %s", name, types.TypeString(function.Type(), qualifier), field.Var.Name(), want)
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
