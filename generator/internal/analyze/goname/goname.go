// Package goname checks the functions and constants that markers name, and whether the output can use them.
package goname

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Resolver finds declarations for one output package.
type Resolver struct {
	log      *finding.Log
	universe *load.Universe
	speller  apitype.Speller

	constants plan.Constants
}

// NewResolver returns a resolver for the output package that speller writes for.
func NewResolver(log *finding.Log, universe *load.Universe, speller apitype.Speller) *Resolver {
	return &Resolver{log: log, universe: universe, speller: speller}
}

// The results that a function in func= can have, as a message spells them.
const (
	StringsResult = "[]string"
	NamesResult   = "[]types.NamespacedName"
)

// Func checks a marker's func=, which takes an object of kind k and has one of
// some results. It returns the function and its result, or nil after reporting why it cannot.
func (r *Resolver) Func(k *kind.Kind, marker *load.Marker, text string, results ...string) (_ *plan.GoName, result string) {
	name, syntaxErr := markers.ParseFuncName(text)
	if syntaxErr != nil {
		r.log.Errorf(marker.At("func", 0, syntaxErr.Offset), "%s", syntaxErr.Message)
		return nil, ""
	}
	at, importPath := marker.At("func", 0, 0), cmp.Or(name.ImportPath, marker.Home)
	object, err := r.universe.Declared(importPath, name.Name)
	if err != nil {
		r.log.Errorf(at, "%v", err)
		return nil, ""
	}
	qualifier := func(pkg *types.Package) string {
		if pkg.Path() == importPath {
			return ""
		}
		return apitype.ImportName(pkg)
	}
	param := types.NewPointer(k.TypeName.Type())
	want := fmt.Sprintf("func %s(obj %s) %s", name.Name, types.TypeString(param, qualifier), strings.Join(results, ", or with the result "))
	function, isFunc := object.(*types.Func)
	if !isFunc {
		var candidates []string
		if object == nil {
			candidates = r.universe.FuncNames(importPath)
		}
		r.log.NoFunction(at, importPath, name.Name, candidates, ", and a method or a variable will not do; declare "+want)
		return nil, ""
	}
	if result = resultFor(function.Signature(), param); !slices.Contains(results, result) {
		r.log.Errorf(at, "%s is a %s; declare it as %s", name.Name, types.TypeString(function.Type(), qualifier), want)
	} else if why := r.whyUnusable(function); why != "" {
		r.log.Errorf(at, "the output package cannot call %s, %s", name.Name, why)
	} else {
		return new(r.goName(function)), result
	}
	return nil, ""
}

// FuncName returns the value of func= without its package.
func FuncName(text string) string {
	return text[strings.LastIndex(text, ".")+1:]
}

// resultFor returns StringsResult or NamesResult if a function takes param and has that result, and else "".
func resultFor(signature *types.Signature, param types.Type) string {
	params, results := signature.Params(), signature.Results()
	if signature.TypeParams() != nil || params.Len() != 1 || results.Len() != 1 || !types.Identical(params.At(0).Type(), param) {
		return ""
	}
	list, isList := types.Unalias(results.At(0).Type()).(*types.Slice)
	if !isList {
		return ""
	}
	return map[string]string{"string": StringsResult, "k8s.io/apimachinery/pkg/types.NamespacedName": NamesResult}[types.Unalias(list.Elem()).String()]
}

// whyUnusable says why the output cannot name a declaration, and what to do. If it can, it notes the import and returns "".
func (r *Resolver) whyUnusable(object types.Object) string {
	var because string
	switch pkg := object.Pkg(); {
	case !object.Exported():
		return "which is unexported; export it"
	case pkg.Path() == r.speller.From:
		return ""
	case r.universe.Imports(pkg, r.speller.From):
		because = "imports the output package"
	case !r.speller.Use(object):
		because = "is internal or a main package"
	default:
		return ""
	}
	return fmt.Sprintf("because %s %s; move it to the API package, or to a file in %s", object.Pkg().Path(), because, r.speller.From)
}

func (r *Resolver) goName(object types.Object) plan.GoName {
	return plan.GoName{ImportPath: object.Pkg().Path(), Name: object.Name(), InOutput: object.Pkg().Path() == r.speller.From}
}
