package describe

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.controller) }

func (d describer) controller(controller *plan.Controller) Description {
	kind, sources := d.subject.Kind, d.Code(controller.Primary.Name)
	switch {
	case len(controller.Relations) == 0:
	case len(controller.Relations) < len(plan.FeaturesOf[plan.Related](d.subject)):
		sources = Series(append([]string{sources}, each(controller.Relations, func(related plan.Related) string { return d.Code(related.Function().Name) })...), "or")
	default:
		sources += " or one of the " + d.name(kind) + "'s relations"
	}
	e := Description{Summary: "sets up a controller that reconciles " + d.one(kind) + " when " + sources + " passes an event."}
	if rules := controller.Primary.Rules; len(rules.Only)+len(rules.When) > 0 {
		e.note("No relation and no requeue reaches " + d.one(kind) + " that this predicate pauses or does not handle.")
	}
	if !controller.Primary.Rules.EveryUpdate {
		e.note("If a reconcile may have read a stale " + d.name(kind) + " from the cache, one more follows.")
	}
	if d.subject.Unstructured {
		e.note("Each " + d.name(kind) + " is watched as Unstructured.")
	}
	return e
}
