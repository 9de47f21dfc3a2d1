// Package finding records what analysis finds: errors, warnings, and which markers took effect.
package finding

import (
	"go/token"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// Log takes the findings about one output package.
type Log struct {
	universe *load.Universe
	diags    *diag.List
	used     map[*load.Marker]bool
}

// NewLog returns a log that adds its messages to diags, and the markers that took effect to used.
func NewLog(universe *load.Universe, diags *diag.List, used map[*load.Marker]bool) *Log {
	return &Log{universe, diags, used}
}

// Errorf reports an error.
func (l *Log) Errorf(pos token.Pos, format string, args ...any) {
	l.diags.Errorf(l.universe.Position(pos), format, args...)
}

// Warnf reports a warning.
func (l *Log) Warnf(pos token.Pos, format string, args ...any) {
	l.diags.Warnf(l.universe.Position(pos), format, args...)
}

// Errors returns the number of errors so far. A check compares two counts to see whether a step failed.
func (l *Log) Errors() int {
	return l.diags.Errors()
}

// Lacks reports whether a marker with one of some names was rejected. The caller then says nothing of
// what that marker may have supplied. It counts as an error, so that no incomplete plan is used.
func (l *Log) Lacks(names ...string) bool {
	rejected := l.universe.Rejected(names...)
	if rejected {
		l.diags.Consequence()
	}
	return rejected
}

// Place returns a position as a message quotes it.
func (l *Log) Place(pos token.Pos) token.Position {
	return l.Relative(l.universe.Position(pos))
}

// Relative is Place for a position outside the loaded packages.
func (l *Log) Relative(at token.Position) token.Position {
	return l.diags.Relative(at)
}

// Use records that a marker took effect, so that it is not reported as unused.
func (l *Log) Use(marker *load.Marker) {
	l.used[marker] = true
}

// UseIgnoreMarkers records that each +kube:ignore on a route took effect.
func (l *Log) UseIgnoreMarkers(route apitype.Route) {
	for _, hop := range route {
		if marker := apitype.MarkerOn[markers.Ignore](hop.Field); marker != nil {
			l.Use(marker)
		}
	}
}
