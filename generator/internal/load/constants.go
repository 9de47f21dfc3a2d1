package load

import (
	"bytes"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/packages"
)

// Declared returns the constant, function or other declaration that a marker
// names, or nil if there is none. It fails if the package does not load.
func (u *Universe) Declared(importPath, name string) (types.Object, error) {
	if src := u.sources[importPath]; src != nil {
		return src.types.Scope().Lookup(name), nil
	}
	_, err := u.Lookup(importPath, name)
	return nil, err
}

// ConstantNames returns the constants of a loaded package, sorted.
func (u *Universe) ConstantNames(importPath string) (names []string) {
	for name, decl := range u.sources[importPath].decls {
		if general, ok := decl.node.(*ast.GenDecl); ok && general.Tok == token.CONST {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// IsConstant reports whether a package declares a constant. The package is an
// input, one that a marker names, or one that a loaded package imports.
func (u *Universe) IsConstant(importPath, name string) bool {
	files := u.parse(u.packageAt(importPath).GoFiles, func(content []byte) bool { return bytes.Contains(content, []byte(name)) && mayDeclareTypes(content) })
	f, _ := findDeclared(files, token.CONST, name)
	return f != nil
}

// StringValueOf returns the value of a string constant that IsConstant finds. No
// marker has asked for it, so it is checked apart from the universe's own types.
func (u *Universe) StringValueOf(importPath, name string) (value string, ok bool) {
	if !u.IsConstant(importPath, name) {
		return "", false
	}
	apart := &Universe{Loader: u.Loader, sources: map[string]*source{}}
	src := apart.sourceOf(u.packageAt(importPath))
	apart.reach(src, name)
	src.check(u.fset)
	if declared, ok := src.types.Scope().Lookup(name).(*types.Const); ok && declared.Val().Kind() == constant.String {
		return constant.StringVal(declared.Val()), true
	}
	return "", false
}

// packageAt returns a package, which has no files if it is neither listed nor an input.
func (u *Universe) packageAt(importPath string) *packages.Package {
	if listed := u.listed[importPath]; listed != nil {
		return listed
	}
	pkg := &packages.Package{PkgPath: importPath}
	if input := u.inputs[importPath]; input != nil {
		pkg.GoFiles = input.goFiles
	}
	return pkg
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
