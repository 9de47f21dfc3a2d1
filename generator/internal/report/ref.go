package report

import (
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).reference) }

func (s *section) reference(ref *plan.Reference) {
	s.addRelation(&ref.Relation, "named in "+strings.Join(ref.Places(code, tests), ", "), "named in "+strings.Join(ref.Paths(), ", "))
}
