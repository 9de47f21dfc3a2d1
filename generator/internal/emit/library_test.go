package emit

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

// supportImports holds the packages that the support code imports.
type supportImports map[string]*packages.Package

func (s supportImports) Import(path string) (*types.Package, error) {
	return s[path].Types, nil
}

var loadImports = sync.OnceValues(func() (supportImports, error) {
	library, err := loadLibrary()
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for _, file := range library.files {
		maps.Copy(paths, file.imports)
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, slices.Collect(maps.Keys(paths))...)
	imports := supportImports{}
	for _, pkg := range loaded {
		imports[pkg.PkgPath] = pkg
	}
	return imports, err
})

// compile type-checks one package in the language of Go 1.22.
func compile(t *testing.T, sources ...string) *types.Info {
	t.Helper()
	imports, err := loadImports()
	if err != nil {
		t.Fatal(err)
	}
	fset := token.NewFileSet()
	var files []*ast.File
	for _, source := range sources {
		file, err := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: imports, GoVersion: "go1.22", Error: func(err error) { t.Error(err) }}
	_, _ = config.Check("watches", fset, files, info) // Error has reported each.
	return info
}

func wholeLibrary(t *testing.T) (*library, string) {
	t.Helper()
	library, err := loadLibrary()
	if err != nil {
		t.Fatal(err)
	}
	return library, "package watches\n" + library.join(slices.Sorted(maps.Keys(library.files)))
}

func TestEachSupportFileCompilesWithWhatItNeeds(t *testing.T) {
	library, _ := wholeLibrary(t)
	for name, file := range library.files {
		t.Run(name, func(t *testing.T) {
			chosen := map[string]bool{}
			library.choose(file, chosen)
			compile(t, "package watches\n"+library.join(slices.Sorted(maps.Keys(chosen))))
		})
	}
}

func TestSupportCodeAvoidsBuiltinsThatUsersDeclare(t *testing.T) {
	_, source := wholeLibrary(t)
	for ident, object := range compile(t, source).Uses {
		if _, isBuiltin := object.(*types.Builtin); isBuiltin && (ident.Name == "max" || ident.Name == "clear") {
			t.Errorf("the support code calls %s", ident.Name)
		}
	}
}

// TestUsersMayDeclareEverySupportName gives the user each top-level name and each import's.
func TestUsersMayDeclareEverySupportName(t *testing.T) {
	library, source := wholeLibrary(t)
	declared := map[string]token.Position{}
	for name := range library.byName {
		declared[name] = token.Position{Line: 1}
	}
	for _, file := range library.files {
		for _, name := range file.imports {
			declared[name] = token.Position{Line: 1}
		}
	}
	theirs := "package watches\n"
	for name := range declared {
		theirs += "var " + name + " int\n"
	}
	files := []File{{"support.go", []byte(source)}}
	clashes, err := giveWay(files, declared)
	if err != nil {
		t.Fatal(err)
	}
	compile(t, theirs, string(files[0].Content))
	if !slices.Contains(clashes, Clash{"Controller", "GeneratedController", token.Position{Line: 1}}) ||
		slices.ContainsFunc(clashes, func(c Clash) bool { return !ast.IsExported(c.Name) }) {
		t.Errorf("the clashes must be the exported names: %v", clashes)
	}
}
