package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).controller) }

func (s *section) controller(controller *plan.Controller) {
	s.wiring = call(controller.Func) + " sets up every row."
	if len(plan.FeaturesOf[*plan.Predicate](s.subject)) > 1 {
		s.wiring = call(controller.Func) + " sets up every row except the named predicates, which take effect where your code passes them to a controller."
	}
}
