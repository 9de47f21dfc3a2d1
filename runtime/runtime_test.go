package runtime_test

import (
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheLayersInThePackageCommentAreTrue(t *testing.T) {
	root, err := parser.ParseFile(token.NewFileSet(), "runtime.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	layers := map[string]int{}
	for i, line := range regexp.MustCompile(`(?m)^\t(\w+(?:, \w+)*)`).FindAllStringSubmatch(root.Doc.Text(), -1) {
		for _, name := range strings.Split(line[1], ", ") {
			layers[name] = i + 1
		}
	}
	files, _ := filepath.Glob("*/*.go") // Only a malformed pattern fails.
	for _, file := range files {
		if layers[filepath.Dir(file)] == 0 {
			t.Errorf("no layer holds %s", file)
		}
	}
	for name, layer := range layers {
		pkg, err := build.ImportDir(name, 0)
		if err != nil {
			t.Fatal(err)
		}
		if pkg.Doc == "" {
			t.Errorf("%s has no package comment", name)
		}
		for _, path := range pkg.Imports {
			other, isOurs := strings.CutPrefix(path, "github.com/predicategen/predicate-gen/runtime")
			if below := layers[strings.TrimPrefix(other, "/")]; isOurs && (below == 0 || below >= layer) {
				t.Errorf("%s imports %s, which is not in a line above its own", name, path)
			}
		}
	}
}
