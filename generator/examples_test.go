package generator_test

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
	"github.com/predicategen/predicate-gen/markers"
)

// TestExamples takes each marker's example in the reference through every stage,
// and compiles the result. An archive's comment names the declarations to show.
// With -update it rewrites the generated code in the archives.
func TestExamples(t *testing.T) {
	t.Parallel()
	module, examples := &txtar.Archive{}, map[string]*txtar.Archive{}
	pathOf := func(name string) string { return filepath.Join("..", "markers", "examples", name+".txtar") }
	for _, name := range markers.Names() {
		example, err := txtar.ParseFile(pathOf(name))
		if err != nil || len(example.Files) != 2 || !bytes.Contains(example.Files[0].Data, []byte(markers.Prefix+name)) {
			t.Fatalf("%s needs a types.go that uses the marker, and a generated.go: %v", pathOf(name), err)
		}
		examples[name] = example
		module.Files = append(module.Files, apiPackage(name+"/api/v1", "example.com", string(example.Files[0].Data), "Widget"))
	}
	dir := extractModule(t, module)
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./..."}, Report: "watches.md"})
	goCommand(t, dir, "build", "./...")

	for name, example := range examples {
		source := readFile(t, dir, name, "api/v1/watches/zz_generated.watches.go")
		var shown []string
		for declared := range strings.FieldsSeq(string(example.Comment)) {
			shown = append(shown, declaration(t, source, declared))
		}
		got, want := strings.Join(shown, "\n"), &example.Files[1]
		if *updateDiagnostics {
			want.Data = []byte(got)
			if err := os.WriteFile(pathOf(name), txtar.Format(example), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if diff := udiff.Unified("shown", "generated", string(want.Data), got); diff != "" || got == "" {
			t.Errorf("%s is out of date; run go test ./generator -run TestExamples -update\n%s", pathOf(name), diff)
		}
	}
}

// declaration returns a function or variable of a file, with its comment.
func declaration(t *testing.T, source, name string) string {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for _, decl := range file.Decls {
		start, end := decl.Pos()-file.FileStart, decl.End()-file.FileStart
		if text := source[start:end]; strings.HasPrefix(text, "func "+name+"(") || strings.HasPrefix(text, "var "+name+" ") {
			if function, ok := decl.(*ast.FuncDecl); ok && function.Doc != nil {
				start = function.Doc.Pos() - file.FileStart
			}
			return source[start:end] + "\n"
		}
	}
	t.Fatalf("the output does not declare %s:\n%s", name, source)
	return ""
}
