package generator

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestWriteAfterChange changes the directory between Generate, which found "b" and "c" old, and Write.
func TestWriteAfterChange(t *testing.T) {
	type files = map[string]string
	for name, test := range map[string]struct {
		disk    files
		refuses bool
	}{
		"no change":                {disk: files{"b": "old", "c": "old"}},
		"an equal run, in part":    {disk: files{"a": "new", "b": "old"}},
		"an equal run":             {disk: files{"a": "new", "b": "new"}},
		"a file appeared":          {disk: files{"a": "", "b": "old", "c": "old"}, refuses: true},
		"a file changed":           {disk: files{"b": "other", "c": "old"}, refuses: true},
		"a file went":              {disk: files{"c": "old"}, refuses: true},
		"the file to remove moved": {disk: files{"b": "old", "c": "other"}, refuses: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for name, content := range test.disk {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			err := Write(t.Context(), &Result{dir: dir, Files: []File{
				{Path: filepath.Join(dir, "a"), Content: []byte("new")},
				{Path: filepath.Join(dir, "b"), Content: []byte("new"), previous: []byte("old")},
				{Path: filepath.Join(dir, "c"), previous: []byte("old")},
			}})
			want := files{"a": "new", "b": "new"}
			if test.refuses {
				want = test.disk
			}
			if (err != nil) != test.refuses || err != nil && !strings.Contains(err.Error(), "changed during this run") {
				t.Errorf("got error %v", err)
			}
			if got := readAll(t, dir); !maps.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestWriteWaitsForOtherRuns(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	unlock, err := lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	result := &Result{dir: dir, Files: []File{{Path: filepath.Join(dir, "a"), Content: []byte("new")}}}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := Write(ctx, result); err == nil || !strings.Contains(err.Error(), "cannot take the lock") || len(readAll(t, dir)) > 0 {
		t.Errorf("wrote while another run held the lock (error: %v)", err)
	}
	unlock()
	if err := Write(t.Context(), result); err != nil || readAll(t, dir)["a"] != "new" {
		t.Errorf("did not write once the lock was free (error: %v)", err)
	}
}

func TestWriteErrors(t *testing.T) {
	dir := t.TempDir()
	file := func(name string) File { return File{Path: filepath.Join(dir, name), Content: []byte("new")} }
	for want, result := range map[string]*Result{
		"nothing was written, because generation failed": {Files: []File{file("a")}, Diagnostics: []Diagnostic{{Message: "a mistake"}}},
		// Staging the second file puts a directory where the first belongs.
		"cannot replace a: ": {Files: []File{file("a"), file("a/b")}},
	} {
		result.dir = dir
		if err := Write(t.Context(), result); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
		if left := readAll(t, dir); len(left) > 0 {
			t.Errorf("%s: left %v", want, left)
		}
	}
}

func readAll(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		contents[entry.Name()] = string(content)
	}
	return contents
}
