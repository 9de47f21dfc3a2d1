package templates_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/predicategen/predicate-gen/templates"
)

// TestEveryDeclarationIsEmitted stands in for the linter, which cannot tell what
// generated code uses: support code that no test case's output holds is dead or untested.
func TestEveryDeclarationIsEmitted(t *testing.T) {
	var emitted strings.Builder
	err := filepath.WalkDir("../testdata", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "zz_generated.support.go" {
			return err
		}
		content, err := os.ReadFile(path)
		emitted.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n"))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	files, err := templates.Support()
	if err != nil || len(files) == 0 {
		t.Fatalf("no support code: %v", err)
	}
	for _, file := range files {
		syntax, err := parser.ParseFile(token.NewFileSet(), file.Name, file.Source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range syntax.Decls {
			if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.IMPORT {
				continue
			}
			firstLine, _, _ := strings.Cut(file.Source[decl.Pos()-syntax.FileStart:], "\n")
			if !strings.Contains(emitted.String(), "\n"+firstLine+"\n") {
				t.Errorf("%s: no committed output holds %s", file.Name, firstLine)
			}
		}
	}
}
