package emit

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).predicate) }

func (f *file) predicate(s *plan.Subject, predicate *plan.Predicate) {
	f.function(s, predicate, f.generic("Predicate", s.Kind), f.runtime("filter.New").Call(f.rules(s, predicate.Rules)))
}
