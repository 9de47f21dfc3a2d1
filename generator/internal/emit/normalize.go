package emit

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).normalizer) }

func (f *file) normalizer(s *plan.Subject, normalizer *plan.Normalizer) {
	f.function(s, normalizer, f.generic("Normalizer", s.Kind), f.generic("Normalizer", s.Kind).Values())
}
