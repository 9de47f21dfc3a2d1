package analyze

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// The results that a function in func= can have, as a message spells them.
const (
	stringsResult = "[]string"
	namesResult   = "[]types.NamespacedName"
)

// userFunc checks a marker's func=, which takes the subject and has one of some
// results. It returns the function and its result, or nil after reporting why it cannot.
func (a *analyzer) userFunc(s *subject, marker *load.Marker, text string, results ...string) (_ *plan.GoName, result string) {
	name, syntaxErr := markers.ParseFuncName(text)
	if syntaxErr != nil {
		a.errorf(marker.At("func", 0, syntaxErr.Offset), "%s", syntaxErr.Message)
		return nil, ""
	}
	at, importPath := marker.At("func", 0, 0), cmp.Or(name.ImportPath, a.packageOf[marker])
	object, err := a.universe.Declared(importPath, name.Name)
	if err != nil {
		a.errorf(at, "%v", err)
		return nil, ""
	}
	qualifier := func(pkg *types.Package) string {
		if pkg.Path() == importPath {
			return ""
		}
		return apitype.ImportName(pkg)
	}
	param := types.NewPointer(s.kind.name.Type())
	want := fmt.Sprintf("func %s(obj %s) %s", name.Name, types.TypeString(param, qualifier), strings.Join(results, ", or with the result "))
	function, isFunc := object.(*types.Func)
	if !isFunc {
		if closest, ok := markers.Closest(name.Name, a.universe.FuncNames(importPath)); ok && object == nil {
			a.errorf(at, "package %s has no function %s; did you mean %q?", importPath, name.Name, closest)
		} else {
			a.errorf(at, "package %s has no function %s, and a method or a variable will not do; declare %s", importPath, name.Name, want)
		}
		return nil, ""
	}
	if result = resultFor(function.Signature(), param); !slices.Contains(results, result) {
		a.errorf(at, "%s is a %s; declare it as %s", name.Name, types.TypeString(function.Type(), qualifier), want)
	} else if why := a.whyUnusable(function); why != "" {
		a.errorf(at, "the output package cannot call %s, %s", name.Name, why)
	} else {
		return new(a.goName(function)), result
	}
	return nil, ""
}

// funcName returns the value of func= without its package.
func funcName(text string) string {
	return text[strings.LastIndex(text, ".")+1:]
}

// resultFor returns stringsResult or namesResult if a function takes param and has that result, and else "".
func resultFor(signature *types.Signature, param types.Type) string {
	params, results := signature.Params(), signature.Results()
	if signature.TypeParams() != nil || params.Len() != 1 || results.Len() != 1 || !types.Identical(params.At(0).Type(), param) {
		return ""
	}
	list, isList := types.Unalias(results.At(0).Type()).(*types.Slice)
	if !isList {
		return ""
	}
	return map[string]string{"string": stringsResult, "k8s.io/apimachinery/pkg/types.NamespacedName": namesResult}[types.Unalias(list.Elem()).String()]
}

// whyUnusable says why the output cannot name a declaration, and what to do. If it can, it notes the import and returns "".
func (a *analyzer) whyUnusable(object types.Object) string {
	switch pkg := object.Pkg(); {
	case !object.Exported():
		return "which is unexported; export it"
	case pkg.Path() == a.out.ImportPath:
		return ""
	case a.universe.Imports(pkg, a.out.ImportPath):
		return fmt.Sprintf("because %s imports the output package; move it to the API package, or to a file in %s", pkg.Path(), a.out.ImportPath)
	case !a.speller.Use(object):
		return fmt.Sprintf("because %s is internal or a main package; move it to the API package, or to a file in %s", pkg.Path(), a.out.ImportPath)
	default:
		return ""
	}
}

func (a *analyzer) goName(object types.Object) plan.GoName {
	return plan.GoName{ImportPath: object.Pkg().Path(), Name: object.Name(), InOutput: object.Pkg().Path() == a.out.ImportPath}
}
