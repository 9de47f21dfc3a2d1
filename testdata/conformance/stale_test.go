package conformance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestStaleOutput generates code for testdata/stale, gives its types the fields
// that are commented out there, and runs its tests on the old output.
func TestStaleOutput(t *testing.T) {
	t.Parallel()
	dir := newScratch(t, "stale")
	generate(t, dir, "./api")
	for _, pkg := range []string{"api", "dependency"} {
		path := filepath.Join(dir, pkg, "types.go")
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, path, strings.ReplaceAll(string(source), "// later: ", ""))
	}
	forgetMetadataFields(t, filepath.Join(dir, "api", "watches"))
	runTests(t, dir)
}

// forgetMetadataFields makes the output look as if it came from an older
// k8s.io/apimachinery, whose types a test cannot change.
func forgetMetadataFields(t *testing.T, dir string) {
	t.Helper()
	path := filepath.Join(dir, "zz_generated.equal.go")
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, strings.NewReplacer(`, "SelfLink",`, ",").Replace(string(source)))
}
