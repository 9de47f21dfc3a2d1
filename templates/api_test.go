package templates_test

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// apiRecord holds the version in the name of the runtime's constant, and the digest
// of the API that goes by that version. .ci/snapshot-release keeps a release's copy.
const apiRecord = "runtime.api"

func TestTheRuntimesVersionFollowsItsAPI(t *testing.T) {
	version := regexp.MustCompile(`const IfUndefined\w+(V\d+) `).FindStringSubmatch(read(t, "../runtime/runtime.go"))[1]
	want := version + " " + apiDigest(t, sources(t, os.DirFS("../runtime")))

	releases, _ := filepath.Glob("../testdata/released/*.api") // Only a malformed pattern fails.
	for _, release := range releases {
		if record := read(t, release); strings.HasPrefix(record, version+" ") && record != want {
			t.Fatalf("the runtime's API differs from that of %s; raise the %s that ends the constant in runtime/runtime.go and fitName in emit, and run make generate", release, version)
		}
	}
	if *update {
		if err := os.WriteFile(apiRecord, []byte(want+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, apiRecord) != want {
		t.Error("the runtime's exported API has changed; run make generate")
	}
}

func TestTheDigestCoversOnlyTheAPI(t *testing.T) {
	const source = "package p\n// Rules is.\ntype Rules struct{ Name string; cache int }\nfunc New(Rules) int { return 1 }\nfunc helper() {}\n"
	for edit, changes := range map[[2]string]bool{
		{"Name string", "Name int"}: true, {"cache", "Cache"}: true, {"(Rules)", "(*Rules)"}: true, {"helper", "Helper"}: true,
		{"return 1", "return 2"}: false, {"Rules is.", "Rules was."}: false, {"cache int", "memo bool"}: false, {"helper()", "helper(int)"}: false,
	} {
		edited := strings.Replace(source, edit[0], edit[1], 1)
		if got := apiDigest(t, map[string]string{"p/a.go": source}) != apiDigest(t, map[string]string{"p/b.go": edited}); got != changes {
			t.Errorf("the edit %q changes the digest: %t", edit, got)
		}
	}
}

// apiDigest hashes the exported declarations of some files, without their comments and bodies.
func apiDigest(t *testing.T, files map[string]string) string {
	var declarations []string
	for name, source := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				function.Body = nil
			}
			var text strings.Builder
			if err := printer.Fprint(&text, token.NewFileSet(), decl); err != nil {
				t.Fatal(err)
			}
			declarations = append(declarations, path.Dir(name)+": "+strings.Join(strings.Fields(text.String()), " "))
		}
	}
	slices.Sort(declarations)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(declarations, "\n"))))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(content))
}
