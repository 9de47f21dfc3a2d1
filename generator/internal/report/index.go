package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).index) }

func (s *section) index(index *plan.Index) {
	keys := join(index.Parts, ", and by ", func(part plan.IndexPart) string {
		if len(part.When) > 0 {
			return code(part.Path) + " when " + tests(part.When)
		}
		return code(part.Path)
	})
	s.notes = append(s.notes, call(index.Func)+" looks objects up by "+keys+", and wakes nothing.")
}
