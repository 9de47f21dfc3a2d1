package load

import (
	"go/ast"
	"go/token"
	"slices"
	"sort"
)

// site is what a comment block is attached to, by controller-gen's rules.
type site struct {
	kind siteKind
	// isDoc is set for a doc comment, and not for the block above one.
	isDoc bool
	// names holds the positions at which go/types declares the type or fields.
	names []token.Pos
	// typeName is the type, or the one around the field. On a free block it is the next type, if any.
	typeName, fieldName string
}

type siteKind int

const (
	// siteFree is between top-level declarations, where package-level markers stand.
	siteFree siteKind = iota
	siteType
	siteField
	// siteLineEnd is after code on the same line.
	siteLineEnd
	siteFunc
	siteTypeGroup
	// siteOther is on or in any other declaration.
	siteOther
	// siteLooseInType is in a type's declaration, but not above a field.
	siteLooseInType
)

// attacher gives each comment block of a file its site.
type attacher struct {
	fset   *token.FileSet
	groups []*ast.CommentGroup
	sites  map[*ast.CommentGroup]site
}

func attachComments(fset *token.FileSet, file *ast.File) map[*ast.CommentGroup]site {
	a := attacher{fset, file.Comments, map[*ast.CommentGroup]site{}}
	previous := file.Name.End()
	for _, decl := range file.Decls {
		a.declaration(decl, previous)
		previous = decl.End()
	}
	a.above(previous, file.FileEnd+1)
	return a.sites
}

// between returns the blocks that start in [from, to).
func (a attacher) between(from, to token.Pos) []*ast.CommentGroup {
	index := func(pos token.Pos) int {
		return sort.Search(len(a.groups), func(i int) bool { return a.groups[i].Pos() >= pos })
	}
	return a.groups[index(from):index(max(from, to))]
}

// above returns the blocks between two nodes that stand on lines of their own.
func (a attacher) above(previous, next token.Pos) []*ast.CommentGroup {
	groups := a.between(previous, next)
	for len(groups) > 0 && a.fset.PositionFor(groups[0].Pos(), false).Line == a.fset.PositionFor(previous, false).Line {
		a.sites[groups[0]] = site{kind: siteLineEnd}
		groups = groups[1:]
	}
	return groups
}

func (a attacher) mark(groups []*ast.CommentGroup, s site) {
	for _, group := range groups {
		a.sites[group] = s
	}
}

// attach gives a type or field its doc comment and the nearest other block above it.
func (a attacher) attach(groups []*ast.CommentGroup, doc *ast.CommentGroup, s site) {
	if last := len(groups) - 1; last >= 0 && groups[last] == doc {
		docSite := s
		docSite.isDoc = true
		a.sites[doc], groups = docSite, groups[:last]
	}
	a.mark(groups[max(len(groups)-1, 0):], s)
}

func (a attacher) declaration(decl ast.Decl, previous token.Pos) {
	above, inside := a.above(previous, decl.Pos()), a.between(decl.Pos(), decl.End())
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		a.mark(append(slices.Clip(inside), decl.Doc), site{kind: siteFunc})
	case *ast.GenDecl:
		if decl.Tok != token.TYPE {
			a.mark(append(slices.Clip(inside), decl.Doc), site{kind: siteOther})
			return
		}
		a.mark(inside, site{kind: siteLooseInType})
		if decl.Lparen.IsValid() {
			a.sites[decl.Doc] = site{kind: siteTypeGroup}
		}
		previous = decl.Lparen
		for _, spec := range decl.Specs {
			spec := spec.(*ast.TypeSpec)
			name, doc := spec.Name.Name, decl.Doc
			if decl.Lparen.IsValid() {
				above, doc = a.above(previous, spec.Pos()), spec.Doc
			} else {
				a.mark(above, site{kind: siteFree, typeName: name})
			}
			a.attach(above, doc, site{kind: siteType, names: []token.Pos{spec.Name.Pos()}, typeName: name})
			a.fields(spec)
			previous = spec.End()
		}
		if decl.Lparen.IsValid() {
			a.above(previous, decl.Rparen)
		}
	}
}

func (a attacher) fields(spec *ast.TypeSpec) {
	ast.Inspect(spec.Type, func(node ast.Node) bool {
		structType, ok := node.(*ast.StructType)
		if !ok {
			return true
		}
		previous := structType.Fields.Opening
		for _, field := range structType.Fields.List {
			s := site{kind: siteField, typeName: spec.Name.Name}
			for _, name := range fieldNames(field) {
				s.names, s.fieldName = append(s.names, name.Pos()), name.Name
			}
			a.attach(a.above(previous, field.Pos()), field.Doc, s)
			previous = field.End()
		}
		a.above(previous, structType.Fields.Closing)
		return true
	})
}

// fieldNames returns a field's names, or for an embedded field its type's.
func fieldNames(field *ast.Field) []*ast.Ident {
	if len(field.Names) > 0 {
		return field.Names
	}
	if name := baseTypeName(field.Type); name != nil {
		return []*ast.Ident{name}
	}
	return nil
}

// baseTypeName returns T for T, *T, pkg.T and T[X].
func baseTypeName(expr ast.Expr) *ast.Ident {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr
	case *ast.StarExpr:
		return baseTypeName(expr.X)
	case *ast.SelectorExpr:
		return expr.Sel
	case *ast.IndexExpr:
		return baseTypeName(expr.X)
	case *ast.IndexListExpr:
		return baseTypeName(expr.X)
	default:
		return nil
	}
}
