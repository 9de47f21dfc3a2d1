package emit

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// Clash is a name of the generated API that a file of the user's declares at
// At. The generated code uses Renamed in its place.
type Clash struct {
	// Name is Type.Method for a method.
	Name, Renamed string
	At            token.Position
}

// giveWay renames whatever the files declare or import under a name that the
// user's files in the same package declare. So a release that adds a name breaks no package.
func giveWay(files []File, declared map[string]token.Position) (clashes []Clash, err error) {
	if len(declared) == 0 {
		return nil, nil
	}
	fset, trees := token.NewFileSet(), make([]*ast.File, len(files))
	renamed, used := map[string]string{}, map[string]bool{}
	for i, file := range files {
		if trees[i], err = parser.ParseFile(fset, file.Name, file.Content, parser.ParseComments|parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		for _, name := range namesOf(trees[i]) {
			// The methods of a user's own type are no clash, since our type of that name gives way.
			receiver, _, isMethod := strings.Cut(name, ".")
			if _, clashes := declared[name]; clashes && (!isMethod || declared[receiver] == token.Position{}) {
				renamed[name] = ""
			}
		}
		for node := range ast.Preorder(trees[i]) {
			if ident, ok := node.(*ast.Ident); ok {
				used[ident.Name] = true
			}
		}
	}
	if len(renamed) == 0 {
		return nil, nil
	}

	members := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(renamed)) {
		receiver, plain := "", name
		if dot := strings.Index(name, "."); dot >= 0 {
			receiver, plain = name[:dot+1], name[dot+1:]
		}
		other := "generated" + exported(plain)
		if ast.IsExported(plain) {
			other = exported(other)
		}
		for used[other] || declared[receiver+other] != (token.Position{}) {
			other += "_"
		}
		if renamed[name] = other; ast.IsExported(plain) {
			clashes = append(clashes, Clash{name, receiver + other, declared[name]})
		} else {
			members[plain] = other
		}
	}
	for i, tree := range trees {
		rename(tree, renamed, members)
		var content bytes.Buffer
		if err := format.Node(&content, fset, tree); err != nil {
			return nil, err
		}
		files[i].Content = content.Bytes()
	}
	return clashes, nil
}

// namesOf returns what a file declares and imports, with methods as Type.Method.
func namesOf(file *ast.File) (names []string) {
	for _, spec := range file.Imports {
		names = append(names, importName(spec).Name)
	}
	for _, decl := range file.Decls {
		for _, name := range outdir.DeclaredNames(decl) {
			if name.Name != "_" && name.Name != "init" {
				names = append(names, name.Name)
			}
		}
		if method := outdir.MethodName(decl); method != "" {
			names = append(names, method)
		}
	}
	return names
}

func importName(spec *ast.ImportSpec) *ast.Ident {
	importPath, _ := strconv.Unquote(spec.Path.Value)
	return cmp.Or(spec.Name, &ast.Ident{NamePos: spec.Pos(), Name: path.Base(importPath)})
}

// rename changes an unexported name wherever it is spelled, which keeps every
// meaning, since no other package's name can be among those places. An exported
// name is left alone where it is a field's, a method's or another package's.
func rename(file *ast.File, renamed, unexported map[string]string) {
	for _, spec := range file.Imports {
		if name := importName(spec); unexported[name.Name] != "" {
			spec.Name = name
		}
	}
	isMember := map[*ast.Ident]bool{file.Name: true}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			isMember[node.Name] = node.Recv != nil
			if other := renamed[outdir.MethodName(node)]; other != "" && node.Name.IsExported() {
				node.Name.Name = other
			}
		case *ast.SelectorExpr:
			isMember[node.Sel] = true
		case *ast.Field:
			for _, name := range node.Names {
				isMember[name] = true
			}
		case *ast.KeyValueExpr:
			if key, ok := node.Key.(*ast.Ident); ok {
				isMember[key] = true
			}
		case *ast.Ident:
			if other := unexported[node.Name]; other != "" && node != file.Name {
				node.Name = other
			} else if other := renamed[node.Name]; other != "" && !isMember[node] {
				node.Name = other
			}
		}
	}
}
