package load

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// check type-checks the needed declarations, after the packages that they need.
// What is left out causes type errors, which mean nothing.
func (s *source) check(fset *token.FileSet) {
	if s.types != nil {
		return
	}
	s.types = types.NewPackage(s.pkg.PkgPath, s.pkg.Name)
	for _, other := range s.needs {
		other.check(fset)
	}
	var files []*ast.File
	for _, f := range s.files {
		pruned := *f.syntax
		pruned.Decls = nil
		for _, decl := range f.syntax.Decls {
			if needed := s.neededPart(decl); needed != nil {
				pruned.Decls = append(pruned.Decls, needed)
			}
		}
		files = append(files, &pruned)
	}
	config := &types.Config{Importer: s, IgnoreFuncBodies: true, Error: func(error) {}, Sizes: types.SizesFor("gc", build.Default.GOARCH)}
	_ = types.NewChecker(config, fset, s.types, nil).Files(files)
}

// Import returns a package that the source imports, which is empty if nothing in it is needed.
func (s *source) Import(path string) (*types.Package, error) {
	imported := s.pkg.Imports[path]
	if path == "unsafe" {
		return types.Unsafe, nil
	} else if imported == nil {
		return nil, fmt.Errorf("importing %s makes a cycle", path)
	}
	if at := slices.IndexFunc(s.needs, func(other *source) bool { return other.pkg == imported }); at >= 0 && s.needs[at].types.Complete() {
		return s.needs[at].types, nil
	}
	return types.NewPackage(imported.PkgPath, imported.Name), nil
}

func (s *source) neededPart(decl ast.Decl) ast.Decl {
	if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil && len(method.Recv.List) == 1 {
		if receiver := baseTypeName(method.Recv.List[0].Type); receiver != nil && s.reached[receiver.Name] {
			return decl
		}
		return nil
	}
	general, isGeneral := decl.(*ast.GenDecl)
	switch {
	case isGeneral && general.Tok == token.IMPORT:
		return decl
	case !slices.ContainsFunc(outdir.DeclaredNames(decl), func(name *ast.Ident) bool { return s.reached[name.Name] }):
		return nil
	case isGeneral && general.Tok == token.TYPE:
		pruned := *general
		pruned.Specs = slices.DeleteFunc(slices.Clone(general.Specs), func(spec ast.Spec) bool { return !s.reached[spec.(*ast.TypeSpec).Name.Name] })
		return &pruned
	default:
		return decl
	}
}
