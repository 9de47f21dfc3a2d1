package conformance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestRegeneratingMendsOutputThatNamesADroppedField(t *testing.T) {
	t.Parallel()
	dir := newScratch(t, "dropped")
	generate(t, dir, "./api")
	run(t, dir, "go", "build", "./api/watches")

	path := filepath.Join(dir, "dependency", "types.go")
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, regexp.MustCompile(`.*// dropped later\n`).ReplaceAllString(string(source), ""))
	build := exec.CommandContext(t.Context(), "go", "build", "./api/watches")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err == nil || !strings.Contains(string(out), "Retired undefined") {
		t.Fatalf("building the old output gives %v, want an error that names the field:\n%s", err, out)
	}

	generate(t, dir, "./...")
	if got, want := run(t, dir, "go", "run", "."), "[status.addresses]"; got != want {
		t.Errorf("the new output reports the changes %s, want %s", got, want)
	}
}
