package templates_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/predicategen/predicate-gen/templates"
)

// TestCommittedOutputHoldsThisSupportCode keeps the tests in other modules
// honest: the copies that they run are today's code.
func TestCommittedOutputHoldsThisSupportCode(t *testing.T) {
	copies := map[string]string{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "bin" || entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() != "zz_generated.support.go":
			return nil
		}
		content, err := os.ReadFile(path)
		copies[path] = strings.ReplaceAll(string(content), "\r\n", "\n")
		return err
	})
	if err != nil || len(copies) == 0 {
		t.Fatalf("no committed output: %v", err)
	}
	files, err := templates.Support()
	if err != nil || len(files) == 0 {
		t.Fatalf("no support code: %v", err)
	}
	for _, file := range files {
		code, landmark := declarationsOf(t, file)
		for path, content := range copies {
			if strings.Contains(content, landmark) && !strings.Contains(content, code) {
				t.Errorf("%s has an old copy of %s; run make generate", path, file.Name)
			}
		}
	}
}

// declarationsOf returns a file from its first declaration that is no import, and a line that only this file has.
func declarationsOf(t *testing.T, file templates.File) (code, landmark string) {
	syntax, err := parser.ParseFile(token.NewFileSet(), file.Name, file.Source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for _, decl := range syntax.Decls {
		rest := file.Source[decl.Pos()-syntax.FileStart:]
		line, _, _ := strings.Cut(rest, "\n")
		if code == "" && !strings.HasPrefix(line, "import ") {
			code = rest
		}
		if code != "" && !strings.HasSuffix(line, "(") {
			return code, "\n" + line + "\n"
		}
	}
	return code, code
}
