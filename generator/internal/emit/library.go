package emit

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/templates"
)

// library is the support code, cut into declarations so that a package gets only those that it needs.
type library struct {
	pieces []*piece
	byName map[string]*piece
	// methods goes by the receiver's type.
	methods map[string][]*piece

	// selections remembers each result, since the packages of one repository need much the same.
	selections sync.Map
}

// piece is one top-level declaration.
type piece struct {
	source string
	names  []string
	// method is a method's name.
	method string
	// mentions holds the names that it uses, and selectors those that it uses after a dot.
	mentions, selectors []string
	imports             map[string]string
}

// selection is the support code of one package, from its imports on.
type selection struct {
	source string
	// names holds what it declares and imports.
	names map[string]bool
}

var loadLibrary = sync.OnceValues(func() (*library, error) {
	files, err := templates.Support()
	if err != nil {
		return nil, err
	}
	l := &library{byName: map[string]*piece{}, methods: map[string][]*piece{}}
	for _, file := range files {
		syntax, err := parser.ParseFile(token.NewFileSet(), file.Name, file.Source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		l.add(syntax, file.Source)
	}
	return l, nil
})

func (l *library) add(file *ast.File, source string) {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		imports[cmp.Or(spec.Name, ast.NewIdent(path.Base(importPath))).Name] = importPath
	}
	for _, decl := range file.Decls {
		p := &piece{imports: map[string]string{}}
		var doc *ast.CommentGroup
		switch decl := decl.(type) {
		case *ast.GenDecl:
			if doc = decl.Doc; decl.Tok == token.IMPORT {
				continue
			}
		case *ast.FuncDecl:
			if doc = decl.Doc; decl.Recv != nil {
				receiver := receiverName(decl.Recv.List[0].Type)
				p.method, l.methods[receiver] = decl.Name.Name, append(l.methods[receiver], p)
			}
		}
		start := decl.Pos()
		if doc != nil {
			start = doc.Pos()
		}
		p.source = source[start-file.FileStart : decl.End()-file.FileStart]
		for _, name := range outdir.DeclaredNames(decl) {
			p.names, l.byName[name.Name] = append(p.names, name.Name), p
		}
		p.noteUses(decl, imports)
		l.pieces = append(l.pieces, p)
	}
}

func receiverName(receiver ast.Expr) string {
	for node := range ast.Preorder(receiver) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// noteUses goes by names alone, so the support code does not select from a variable that hides an import.
func (p *piece) noteUses(decl ast.Node, imports map[string]string) {
	// The name of a method or a field is no use of a type that is called the same.
	labels := map[ast.Node]bool{}
	ast.Inspect(decl, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			labels[node.Name] = true
		case *ast.Field:
			for _, name := range node.Names {
				labels[name] = true
			}
		case *ast.SelectorExpr:
			if qualifier, ok := node.X.(*ast.Ident); ok && imports[qualifier.Name] != "" {
				p.imports[imports[qualifier.Name]] = qualifier.Name
				return false
			}
			p.selectors = append(p.selectors, node.Sel.Name)
			p.noteUses(node.X, imports)
			return false
		case *ast.Ident:
			if !labels[node] {
				p.mentions = append(p.mentions, node.Name)
			}
		}
		return true
	})
}

// selection returns the declarations that needs lead to. A type brings its
// exported methods, and those others whose name is used.
func (l *library) selection(needs map[string]bool) *selection {
	roots := slices.DeleteFunc(slices.Sorted(maps.Keys(needs)), func(name string) bool { return l.byName[name] == nil })
	key := strings.Join(roots, " ")
	if known, ok := l.selections.Load(key); ok {
		return known.(*selection)
	}

	// The other files call this one method.
	kept, selected := map[*piece]bool{}, map[string]bool{"check": true}
	var keep func(*piece)
	keep = func(p *piece) {
		if p == nil || kept[p] {
			return
		}
		kept[p] = true
		for _, name := range p.selectors {
			selected[name] = true
		}
		for _, name := range p.mentions {
			keep(l.byName[name])
		}
	}
	for _, name := range roots {
		keep(l.byName[name])
	}
	for before := 0; before != len(kept); {
		before = len(kept)
		for receiver, methods := range l.methods {
			for _, method := range methods {
				if kept[l.byName[receiver]] && (ast.IsExported(method.method) || selected[method.method]) {
					keep(method)
				}
			}
		}
	}

	result := l.assemble(kept)
	l.selections.Store(key, result)
	return result
}

func (l *library) assemble(kept map[*piece]bool) *selection {
	names, imports := map[string]bool{}, map[string]string{}
	var source strings.Builder
	for _, p := range l.pieces {
		if kept[p] {
			source.WriteString("\n" + p.source + "\n")
			maps.Copy(imports, p.imports)
			for _, name := range slices.Concat(p.names, slices.Collect(maps.Values(p.imports))) {
				names[name] = true
			}
		}
	}
	return &selection{importBlock(imports) + source.String(), names}
}
