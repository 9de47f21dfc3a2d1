// Package diag collects the errors and warnings of a run, each with its position.
package diag

import (
	"cmp"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// Diagnostic is an error or a warning.
type Diagnostic struct {
	// Position has no file name if the cause is in no file, and no line if it is a whole file.
	Position token.Position
	Warning  bool
	Message  string
}

// String returns "file:line:col: message".
func (d Diagnostic) String() string {
	where := "predicate-gen"
	if d.Position.Filename != "" {
		where = d.Position.String()
	}
	if d.Warning {
		return where + ": warning: " + d.Message
	}
	return where + ": " + d.Message
}

// List collects diagnostics.
type List struct {
	// Dir is the directory to which file names are made relative.
	Dir string

	items  []Diagnostic
	errors int
}

// Errorf adds an error.
func (l *List) Errorf(at token.Position, format string, args ...any) {
	l.errors++
	l.items = append(l.items, Diagnostic{l.Relative(at), false, fmt.Sprintf(format, args...)})
}

// Consequence counts an error that is not worth a message, because it may follow from one that was added.
func (l *List) Consequence() {
	l.errors++
}

// Warnf adds a warning.
func (l *List) Warnf(at token.Position, format string, args ...any) {
	l.items = append(l.items, Diagnostic{l.Relative(at), true, fmt.Sprintf(format, args...)})
}

// Errors returns how many errors were added so far.
func (l *List) Errors() int {
	return l.errors
}

// Sorted returns the diagnostics in order of position, each once.
func (l *List) Sorted() []Diagnostic {
	sorted := slices.Clone(l.items)
	slices.SortFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Position.Filename, b.Position.Filename), cmp.Compare(a.Position.Line, b.Position.Line),
			cmp.Compare(a.Position.Column, b.Position.Column), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

// Relative returns a position as the user should see it.
func (l *List) Relative(at token.Position) token.Position {
	if at.Filename != "" {
		at.Filename = RelativePath(l.Dir, at.Filename)
	}
	return at
}

// RelativePath returns path relative to dir, unless it is far from there.
func RelativePath(dir, path string) string {
	const tooFar = "../../../../"
	if relative, err := filepath.Rel(dir, path); err == nil && !strings.HasPrefix(filepath.ToSlash(relative), tooFar) {
		return relative
	}
	return path
}

// File returns the position of a whole file or directory.
func File(path string) token.Position {
	return token.Position{Filename: path}
}
