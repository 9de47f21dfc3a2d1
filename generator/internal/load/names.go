package load

import (
	"go/ast"
	"slices"
)

// HasListType reports whether a loaded package declares a type, checked or not,
// that can be a Kubernetes list. A plain slice cannot.
func (u *Universe) HasListType(importPath, name string) bool {
	spec, ok := u.sources[importPath].decls[name].node.(*ast.TypeSpec)
	if !ok {
		return false
	}
	_, isSlice := spec.Type.(*ast.ArrayType)
	return !isSlice
}

// FuncNames returns the exported functions of a loaded package, sorted.
func (u *Universe) FuncNames(importPath string) (names []string) {
	for name, decl := range u.sources[importPath].decls {
		if _, isFunc := decl.node.(*ast.FuncType); isFunc && ast.IsExported(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
