package conformance_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// newScratch copies testdata/name to a directory that git and ./... pass over.
// Its path is fixed, so that the build cache serves a second run.
func newScratch(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join("_scratch", name)
	if err := cmp.Or(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name)))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the generated code is kept in %s", dir)
		} else if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// tool returns the binary that PREDICATE_GEN names, or else builds one.
func tool(t testing.TB) string {
	t.Helper()
	path := os.Getenv("PREDICATE_GEN")
	if path == "" {
		path = filepath.Join(t.TempDir(), "predicate-gen")
		run(t, "../..", "go", "build", "-o", path, "./cmd/predicate-gen")
	}
	return path
}

func generate(t testing.TB, dir string, args ...string) {
	t.Helper()
	run(t, dir, tool(t), args...)
}

// runTests runs the tests of the package in dir.
func runTests(t *testing.T, dir string) {
	t.Helper()
	t.Log(run(t, dir, "go", "test", "-count=1", "-v"))
}

func run(t testing.TB, dir, program string, args ...string) (stdout string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = dir, t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}
