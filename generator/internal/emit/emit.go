// Package emit renders a plan as Go source. It sees no marker and no go/types,
// and finds no mistake in them: a plan is already checked.
package emit

import (
	"bytes"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/templates"
)

// Output is the package that a plan is rendered into.
type Output struct {
	ImportPath string
	// Header is a Go comment for the top of each file, or "".
	Header string
	// Declared holds the names that the user's files in the package declare.
	Declared map[string]token.Position
	// ImportsRuntime says that the package's module requires the runtime. Otherwise the package gets a copy.
	ImportsRuntime bool
}

// File is a generated file.
type File struct {
	// Name is a path from the output directory, with slashes.
	Name    string
	Content []byte
}

const allowDeprecated = "\n//lint:file-ignore SA1019 A deprecated field can still change.\n"

const tooOld = "\n// An older toolchain compiles only this file.\nvar _ = PredicateGenOutputNeedsGo124OrNewer\n"

// Generic aliases need Go 1.24. A build constraint allows them whatever go.mod says.
const newToolchain, oldToolchain = "go1.24", "!go1.24"

// emitter renders one package.
type emitter struct {
	plan  *plan.Package
	out   Output
	names *names
	// needs holds the kinds, Pod parts and exported names that the code so far uses.
	needs map[string]bool
	// called lists the helpers that are used, in the order of their first use.
	called   []*plan.Helper
	isCalled map[*plan.Helper]bool
}

// Package renders a plan. It also returns the user's declarations that would not compile beside the result.
func Package(p *plan.Package, out Output) (files []File, clashes []Clash, err error) {
	e := &emitter{plan: p, out: out, needs: map[string]bool{}, isCalled: map[*plan.Helper]bool{}}
	e.names = chooseNames(p, e.runtimeRoot(), func(name string) bool {
		_, isDeclared := out.Declared[name]
		return isDeclared
	})
	imported := map[string]bool{}
	// The order matters: each file holds what those before it turned out to need.
	for _, f := range []*file{e.watchesFile(), e.equalFile(), e.apiFile()} {
		if len(f.decls) == 0 {
			continue
		}
		var source bytes.Buffer
		source.WriteString(e.preamble(newToolchain, f.sources) + f.directives + f.importBlock())
		if err := f.render(&source); err != nil {
			return nil, nil, err
		}
		content, err := format.Source(source.Bytes())
		if err != nil {
			return nil, nil, fmt.Errorf("%s is invalid: %w", f.name, err)
		}
		files = append(files, File{f.name, content})
		for importPath := range f.imports {
			imported[importPath] = true
		}
	}
	content, err := format.Source([]byte(e.preamble(oldToolchain, nil) + tooOld))
	if err != nil {
		return nil, nil, fmt.Errorf("the header is not a Go comment: %w", err)
	}
	files = append(files, File{"zz_generated.toolchain.go", content})
	if out.ImportsRuntime {
		return files, e.clashes(), nil
	}
	copies, err := e.copyRuntime(imported)
	return append(files, copies...), e.clashes(), err
}

// runtimeRoot returns the import path below which the output finds the runtime's packages.
func (e *emitter) runtimeRoot() string {
	if e.out.ImportsRuntime {
		return templates.RuntimePath
	}
	return e.out.ImportPath + "/" + outdir.CopyDir
}

// stamp returns the first lines of every file.
func (e *emitter) stamp() string {
	if e.out.Header == "" {
		return "// " + outdir.Stamp + "\n"
	}
	return e.out.Header + "\n\n// " + outdir.Stamp + "\n"
}

// preamble returns a file's text up to its imports.
func (e *emitter) preamble(toolchain string, sources []string) string {
	text := e.stamp()
	for _, source := range sources {
		text += "// " + outdir.SourceLabel + source + "\n"
	}
	return constrained(text+"\npackage "+e.plan.Name+"\n", toolchain)
}

// constrained adds a build tag to the start of a file. A file can have only one
// build constraint, so the tag joins the header's if that has one.
func constrained(start, tag string) string {
	formatted, _ := format.Source([]byte(start)) // This adds the go:build line that a +build line implies. Package reports any error.
	file, _ := parser.ParseFile(token.NewFileSet(), "", formatted, parser.ParseComments)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expression, ok := strings.CutPrefix(comment.Text, "//go:build "); ok {
				return string(formatted[:comment.Pos()-file.FileStart]) + "//go:build (" + expression + ") && " + tag + string(formatted[comment.End()-file.FileStart:])
			}
		}
	}
	return "//go:build " + tag + "\n\n" + start
}
