package generator

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// attributeLines make GitHub show the file to review, and fold the others. The
// first marks a .gitattributes as ours. Any other line in one is the user's.
var attributeLines = []string{
	"# Written by predicate-gen, which keeps any lines that you add.",
	"/zz_generated.*.go linguist-generated=true",
	"/internal/*/zz_generated.*.go linguist-generated=true",
	"/zz_generated.watches.go linguist-generated=false",
}

// gitAttributes returns the .gitattributes of an output directory, with or without our lines.
// The output works without them, so a file that is not ours, or cannot be read, is left alone.
func gitAttributes(dir string, hasOutput bool) (_ File, ok bool) {
	file := File{Path: filepath.Join(dir, ".gitattributes")}
	var ours, theirs []string
	if info, err := os.Lstat(file.Path); err == nil {
		if !info.Mode().IsRegular() {
			return File{}, false
		}
		file.previous, _ = os.ReadFile(file.Path) // Then it lacks our first line.
		for line := range strings.Lines(string(outdir.Normalize(file.previous))) {
			if text := strings.TrimSpace(line); slices.Contains(attributeLines, text) {
				ours = append(ours, text)
			} else {
				theirs = append(theirs, line)
			}
		}
		if !slices.Contains(ours, attributeLines[0]) {
			return File{}, false
		}
	}

	rest := strings.Join(theirs, "")
	switch {
	case hasOutput && slices.Equal(ours, attributeLines):
		file.Content = outdir.Normalize(file.previous)
	case hasOutput: // A later line wins, so the user's come last.
		file.Content = []byte(strings.Join(attributeLines, "\n") + "\n" + rest)
	case strings.TrimSpace(rest) != "":
		file.Content = []byte(rest)
	}
	return file, file.Content != nil || file.previous != nil
}
