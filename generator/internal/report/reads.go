package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).reading) }

func (s *section) reading(reading *plan.Reading) {
	s.addRelation(&reading.Relation, "that its last reconcile got, looked for or listed", "read by Reconcile")
}
