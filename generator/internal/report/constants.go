package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (s *section) constants(constants *plan.Constants) {
	s.notes = append(s.notes, "The markers name Go constants, which this page shows by value: "+
		join(constants.All, ", ", func(constant plan.Constant) string { return code(constant.Name) + " is " + code(constant.Words) })+".")
}
