package generator

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// Diagnostic is an error or a warning. Its String is "file:line:col: message".
type Diagnostic = diag.Diagnostic

// Result is what Generate found.
type Result struct {
	// Files is in order of path, and empty if there is any error.
	Files []File
	// Diagnostics is in order of position.
	Diagnostics []Diagnostic

	dir string
	// outputDirs includes those that get no file.
	outputDirs []string
}

// File is a file as it should be.
type File struct {
	// Path is absolute.
	Path string
	// Content is nil for a file of an earlier run that should go.
	Content []byte

	// previous is what Generate found on disk, or nil if there was no file.
	previous []byte
}

func newResult(files []File, outputDirs []string, diags *diag.List) *Result {
	if diags.Errors() > 0 {
		files = nil
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return &Result{files, diags.Sorted(), diags.Dir, outputDirs}
}

// Failed reports whether any diagnostic is an error.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Diagnostics, func(d Diagnostic) bool { return !d.Warning })
}

// stale returns the files that Generate found different on disk.
func (r *Result) stale() []File {
	return slices.DeleteFunc(slices.Clone(r.Files), func(file File) bool { return sameText(file.previous, file.Content) })
}

func (r *Result) relative(path string) string {
	return diag.RelativePath(r.dir, path)
}

// sameText reports whether two files are both missing, or differ at most in line ends and a byte order mark.
func sameText(a, b []byte) bool {
	return (a == nil) == (b == nil) && bytes.Equal(outdir.Normalize(a), outdir.Normalize(b))
}
