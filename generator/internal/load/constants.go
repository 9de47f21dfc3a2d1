package load

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// IsConstant reports whether a package declares a constant. The package is an
// input, one that a marker names, or one that a loaded package imports.
func (u *Universe) IsConstant(importPath, name string) bool {
	var paths []string
	if input := u.inputs[importPath]; input != nil {
		paths = input.goFiles
	} else if listed := u.listed[importPath]; listed != nil {
		paths = listed.GoFiles
	}
	files := u.parse(paths, func(content []byte) bool { return bytes.Contains(content, []byte(name)) && mayDeclareTypes(content) })
	f, _ := findDeclared(files, token.CONST, name)
	return f != nil
}

// StringConstantsOf returns the values of the constants that a type's package
// declares with that type. They are read from the syntax, since only needed
// declarations are checked, and complete is false if one is not a plain string.
func (u *Universe) StringConstantsOf(typeName *types.TypeName) (values []string, complete bool) {
	complete = true
	for name, decl := range u.sources[typeName.Pkg().Path()].decls {
		general, ok := decl.node.(*ast.GenDecl)
		if !ok || general.Tok != token.CONST {
			continue
		}
		value := valueOfType(general, name, typeName.Name())
		if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value) // The file has parsed.
			values = append(values, text)
		} else if value != nil {
			complete = false
		}
	}
	slices.Sort(values)
	return slices.Compact(values), complete
}

// valueOfType returns X for a constant declared as name T = X or name = T(X),
// or without a type in a block of such. Otherwise it returns nil.
func valueOfType(decl *ast.GenDecl, name, typeName string) ast.Expr {
	isType := func(expr ast.Expr) bool {
		ident, ok := expr.(*ast.Ident)
		return ok && ident.Name == typeName
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		at := slices.IndexFunc(spec.Names, func(ident *ast.Ident) bool { return ident.Name == name })
		if at < 0 || at >= len(spec.Values) {
			continue
		}
		if call, ok := spec.Values[at].(*ast.CallExpr); ok && isType(call.Fun) && len(call.Args) == 1 {
			return call.Args[0]
		}
		if isType(spec.Type) || spec.Type == nil && slices.ContainsFunc(decl.Specs, func(other ast.Spec) bool { return isType(other.(*ast.ValueSpec).Type) }) {
			return spec.Values[at]
		}
	}
	return nil
}
