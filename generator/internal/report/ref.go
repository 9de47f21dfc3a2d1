package report

import (
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).reference) }

func (s *section) reference(ref *plan.Reference) {
	s.addRelation(&ref.Relation, "named in "+join(ref.Paths(), ", ", code), "named in "+strings.Join(ref.Paths(), ", "))
}
