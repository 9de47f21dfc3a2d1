package generator_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
	"github.com/predicategen/predicate-gen/internal/scratch"
)

var updateDiagnostics = flag.Bool("update", false, "rewrite the diagnostics in testdata/errors")

// TestDiagnostics runs each module in testdata/errors, and holds all that is
// reported, positions included, against its file "want".
func TestDiagnostics(t *testing.T) {
	paths, err := filepath.Glob("../testdata/errors/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			result := generator.Generate(t.Context(), generator.Config{Dir: extractModule(t, archive), Patterns: []string{"./..."}})
			var got strings.Builder
			for _, diagnostic := range result.Diagnostics {
				diagnostic.Position.Filename = filepath.ToSlash(diagnostic.Position.Filename)
				got.WriteString(diagnostic.String() + "\n")
			}
			if result.Failed() != (len(result.Files) == 0) {
				t.Errorf("failed is %t, yet there are %d files", result.Failed(), len(result.Files))
			}

			want := &archive.Files[slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" })]
			if *updateDiagnostics {
				want.Data = []byte(got.String())
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := udiff.Unified("want", "got", string(want.Data), got.String()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// extractModule writes an archive as the module example.com/op, which imports the runtime.
func extractModule(t testing.TB, archive *txtar.Archive) string {
	t.Helper()
	return extractIn(t, scratch.Imported, archive)
}

func extractIn(t testing.TB, form scratch.Form, archive *txtar.Archive) string {
	t.Helper()
	source, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, source), scratch.Module(dir, "example.com/op", form)); err != nil {
		t.Fatal(err)
	}
	return dir
}
