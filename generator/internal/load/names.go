package load

import (
	"go/ast"
	"slices"
)

// HasType reports whether a loaded package declares an exported type, checked or not.
func (u *Universe) HasType(importPath, name string) bool {
	return slices.Contains(u.sources[importPath].typeNames, name)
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
