package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).normalizer) }

func (s *section) normalizer(normalizer *plan.Normalizer) {
	s.notes = append(s.notes, call(normalizer.Func)+" gives every deleted object a deletion timestamp, and wakes nothing.")
}
