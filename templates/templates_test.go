package templates_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/predicategen/predicate-gen/templates"
)

var update = flag.Bool("update", false, "rebuild runtime.zip and runtime.api")

// sources returns the files of the packages directly below root, but for their tests.
func sources(t *testing.T, root fs.FS) map[string]string {
	t.Helper()
	paths, err := fs.Glob(root, "*/*.go")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, path := range paths {
		content, err := fs.ReadFile(root, path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(path, "_test.go") {
			files[path] = strings.ReplaceAll(string(content), "\r\n", "\n")
		}
	}
	return files
}

func TestTheArchiveIsCurrent(t *testing.T) {
	want := sources(t, os.DirFS("../runtime"))
	embedded, err := templates.Runtime()
	switch {
	case err == nil && len(want) > 0 && maps.Equal(sources(t, embedded), want):
	case *update:
		pack(t, want)
	default:
		t.Errorf("runtime.zip is not what runtime/ holds; run make generate (error: %v)", err)
	}
}

func pack(t *testing.T, files map[string]string) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(path)
		if err == nil {
			_, err = entry.Write([]byte(files[path]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("runtime.zip", packed.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
}
