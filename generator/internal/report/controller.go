package report

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).controller) }

// controller words what all of the subject's controllers set up.
func (s *section) controller(*plan.Controller) {
	controllers, rows := plan.FeaturesOf[*plan.Controller](s.subject), plan.FeaturesOf[plan.Watcher](s.subject)
	var sentences []string
	for _, controller := range controllers {
		uses := slices.DeleteFunc(slices.Clone(rows), func(row plan.Watcher) bool { return !controller.Uses(row) })
		what := "every row"
		if len(uses) < len(rows) {
			what = join(uses, ", ", func(row plan.Watcher) string { return call(*row.Function()) })
		}
		sentences = append(sentences, call(controller.Func)+" sets up "+what+".")
	}
	if slices.ContainsFunc(rows, func(row plan.Watcher) bool {
		return !slices.ContainsFunc(controllers, func(controller *plan.Controller) bool { return controller.Uses(row) })
	}) {
		sentences = append(sentences, "Any other row takes effect where your code passes it to a controller.")
	}
	if s.subject.Unstructured {
		sentences = append(sentences, "The "+prose(s.subject.Kind.Name)+" objects are watched as Unstructured.")
	}
	s.wiring = strings.Join(sentences, "\n")
}
