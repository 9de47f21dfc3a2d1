package emit

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// file is a generated file in the making.
type file struct {
	*emitter
	name    string
	sources []string
	// directives stands below the package clause.
	directives string
	// imports holds the name of each imported package, by path.
	imports map[string]string
	decls   []jen.Code
	// multiline says that some expression so far breaks its line, or is a function literal, which gofmt may break.
	multiline bool
}

func (e *emitter) newFile(name string) *file {
	return &file{emitter: e, name: name, imports: map[string]string{}}
}

// declare adds a declaration below its comment.
func (f *file) declare(comment []string, decl jen.Code) {
	for _, line := range comment {
		f.decls = append(f.decls, jen.Comment(line))
	}
	f.decls = append(f.decls, decl, jen.Line())
}

// render writes the declarations, unformatted.
func (f *file) render(to *bytes.Buffer) error {
	body := jen.NewFile("body")
	body.NoFormat = true
	for _, decl := range f.decls {
		body.Add(decl)
	}
	var text bytes.Buffer
	if err := body.Render(&text); err != nil {
		return err
	}
	_, decls, _ := bytes.Cut(text.Bytes(), []byte("package body\n"))
	to.Write(decls)
	return nil
}

// qualified returns a name in another package. Imports are tracked here and not
// by jennifer, which cannot group them.
func (f *file) qualified(importPath, name string) *jen.Statement {
	f.imports[importPath] = f.names.packages[importPath]
	return jen.Id(f.imports[importPath]).Dot(name)
}

// runtime returns a name of the runtime, such as equal.List.
func (f *file) runtime(name string) *jen.Statement {
	return jen.Id(f.spell(name))
}

// spell returns a name of the runtime, or of a package in fixedImports, with the name that this output has for its package.
func (f *file) spell(qualified string) string {
	pkg, name, _ := strings.Cut(qualified, ".")
	importPath := f.runtimeRoot() + "/" + pkg
	if at := slices.IndexFunc(fixedImports, func(fixed string) bool { return path.Base(fixed) == pkg }); at >= 0 {
		importPath = fixedImports[at]
	}
	f.imports[importPath] = f.names.packages[importPath]
	return f.imports[importPath] + "." + name
}

func (f *file) typeCode(t *plan.Type) *jen.Statement {
	switch t.Form {
	case plan.PointerType:
		return f.pointerTo(t.Elem)
	case plan.SliceType:
		return jen.Index().Add(f.typeCode(t.Elem))
	case plan.ArrayType:
		return jen.Index(jen.Lit(int(t.Len))).Add(f.typeCode(t.Elem))
	case plan.MapType:
		return jen.Map(f.typeCode(t.Key)).Add(f.typeCode(t.Elem))
	}
	if t.ImportPath == "" {
		return jen.Id(t.Name)
	}
	var args []jen.Code
	for _, arg := range t.Args {
		args = append(args, f.typeCode(arg))
	}
	return f.qualified(t.ImportPath, t.Name).Types(args...)
}

func (f *file) pointerTo(t *plan.Type) *jen.Statement {
	return jen.Op("*").Add(f.typeCode(t))
}

// literal returns a function literal.
func (f *file) literal(params, result jen.Code, body []jen.Code) *jen.Statement {
	f.multiline = true
	return jen.Func().Params(params).Add(result).Block(body...)
}

// onLines returns the braces of a composite literal that has one element on each line.
func onLines(elements ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

func keyed(key string, value jen.Code) jen.Code {
	return jen.Id(key).Op(":").Add(value)
}

func quoted(values []string) (literals []jen.Code) {
	for _, value := range values {
		literals = append(literals, jen.Lit(value))
	}
	return literals
}

// importBlock returns the imports in three groups: the standard library, Kubernetes, and the rest.
func (f *file) importBlock() string {
	imports := f.imports
	var groups [3]string
	for _, importPath := range slices.Sorted(maps.Keys(imports)) {
		line := strconv.Quote(importPath) + "\n"
		if name := imports[importPath]; name != path.Base(importPath) || !f.isNamedAfterDirectory(importPath) {
			line = name + " " + line
		}
		switch host, _, _ := strings.Cut(importPath, "/"); {
		case strings.HasSuffix(host, "k8s.io"):
			groups[1] += "\t" + line
		case !strings.Contains(host, "."):
			groups[0] += "\t" + line
		default:
			groups[2] += "\t" + line
		}
	}
	if len(imports) == 0 {
		return ""
	}
	return "\nimport (\n" + strings.Join(slices.DeleteFunc(groups[:], func(group string) bool { return group == "" }), "\n") + ")\n"
}

func (f *file) isNamedAfterDirectory(importPath string) bool {
	return slices.Contains(fixedImports, importPath) || !strings.Contains(importPath, ".") || strings.HasPrefix(importPath, "k8s.io/") ||
		strings.HasPrefix(importPath, "sigs.k8s.io/controller-runtime/") || strings.HasPrefix(importPath, f.runtimeRoot()+"/")
}
