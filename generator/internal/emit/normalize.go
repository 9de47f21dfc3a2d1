package emit

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).normalizer) }

func (f *file) normalizer(s *plan.Subject, normalizer *plan.Normalizer) {
	doc := "wraps handlers and predicates so that a deleted " + s.Kind.Name + " always reaches them with a deletion timestamp."
	f.function(normalizer.Func, doc, f.generic("Normalizer", s.Kind), f.generic("Normalizer", s.Kind).Values())
}
