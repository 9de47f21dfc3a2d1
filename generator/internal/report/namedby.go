package report

import (
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).naming) }

func (s *section) naming(naming *plan.Naming) {
	s.addRelation(&naming.Relation, "that names it in "+strings.Join(naming.Places(code, tests), ", "), "names it in "+strings.Join(naming.Paths(), ", "))
	row := &s.watches[len(s.watches)-1]
	row.flags = append([]plan.Flag{{Words: "An update that names another object always passes, and wakes the old and the new one."}}, row.flags...)
}
