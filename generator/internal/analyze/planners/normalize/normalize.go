// Package normalize plans +kube:normalize.
package normalize

import (
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Plan adds the features that a subject's +kube:normalize markers ask for.
func Plan(s *subject.Subject) {
	for marker := range subject.MarkersOf[markers.Normalize](s) {
		normalizer := &plan.Normalizer{}
		s.Declare(&normalizer.Func, "Normalizer", marker)
		s.Add(normalizer)
	}
}
