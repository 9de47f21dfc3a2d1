// Package subject holds a type that markers are about, and what their planners have made of it so far.
package subject

import (
	"iter"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Subject is an object type under one name, and the markers that are about it.
type Subject struct {
	// Name has no prefix. Messages use it.
	Name    string
	Claim   *naming.Claim
	Kind    *kind.Kind
	Markers []*load.Marker
	// Sources holds the import paths of the packages that make it a subject.
	Sources []string
	Planned *plan.Subject

	// Unnamed is the unnamed predicate, if there is one, and Primary what it watches, if it has no errors.
	Unnamed *plan.Predicate
	Primary *watchlist.List
	// References lists where the subject names other objects. Its controller has to see those places change.
	References []NamingSites
	// HasFaultyRelation says that a relation had an error, and so may be missing from Planned.
	HasFaultyRelation bool

	functions *naming.Functions
}

// NamingSites is the places where a subject names the targets of one relation.
type NamingSites struct {
	Targets plan.Targets
	Sites   []Site
}

// Site is a marker such as +kube:ref or +kube:index, and one place in its subject that it is about.
type Site struct {
	Marker *load.Marker
	// Route is nil for a marker with func=.
	Route apitype.Route
}

// New returns a subject whose functions go into an output's. chosen says that a marker gave the name.
func New(k *kind.Kind, name string, chosen bool, functions *naming.Functions) *Subject {
	return &Subject{Name: name, Claim: naming.NewClaim(k.Kind, name, chosen), Kind: k, Planned: &plan.Subject{Kind: k.Kind}, functions: functions}
}

// Declare asks for a function whose name is the subject's and a suffix.
// The first marker generates it, and the others are quoted in its comment too.
func (s *Subject) Declare(f *plan.Func, suffix string, by ...*load.Marker) {
	s.functions.Declare(s.Claim, f, suffix, by...)
}

// HasController reports whether the subject has a +kube:controller.
func (s *Subject) HasController() bool {
	return slices.ContainsFunc(s.Markers, func(marker *load.Marker) bool { return marker.Name == "controller" })
}

// SkipsUpdates reports whether the unnamed predicate drops every update.
func (s *Subject) SkipsUpdates() bool {
	return s.Unnamed != nil && slices.Contains(s.Unnamed.Rules.Skip, "update")
}

// WarnOfSkippedUpdates warns that an edit, such as "changing spec.selector", does not reach the controller.
func (s *Subject) WarnOfSkippedUpdates(log *finding.Log, marker *load.Marker, edit string) {
	log.Warnf(marker.Pos, "the controller of %s skips updates, so %s causes no reconcile; remove update from the skip of the controller's predicate", s.Name, edit)
}

// Add puts a feature at the end of the subject's output.
func (s *Subject) Add(feature plan.Feature) {
	s.Planned.Features = append(s.Planned.Features, feature)
}

// MarkersOf yields the markers of one kind that stand on a subject, or that name it with for=.
func MarkersOf[A markers.Args](s *Subject) iter.Seq2[*load.Marker, A] {
	return func(yield func(*load.Marker, A) bool) {
		for _, marker := range s.Markers {
			if args, ok := marker.Args.(A); ok && !yield(marker, args) {
				return
			}
		}
	}
}
