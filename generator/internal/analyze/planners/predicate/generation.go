package predicate

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/load"
)

// checkObservedGeneration warns if the generation can go up without a reconcile.
func (p Planner) checkObservedGeneration(s *subject.Subject, marker *load.Marker, skipped []string) {
	observed := s.Kind.ObservedGeneration()
	if observed == "" || s.Kind.SpecParts() == nil || p.Log.Lacks("watch") {
		return
	}
	const problem = "%s has %s, but this predicate does not watch %s: after an edit there, tools such as kubectl wait never see the new generation observed; %s"
	if slices.Contains(skipped, "update") {
		p.Log.Warnf(marker.Pos, problem, s.Name, observed, s.Kind.SpecParts()[0], "remove update from skip")
	} else if part := s.Primary.UnwatchedSpec(); part != "" && !s.Primary.WatchesGeneration() {
		p.Log.Warnf(marker.Pos, problem, s.Name, observed, part, "watch all of the spec, or add metadata.generation to fields")
	}
}
