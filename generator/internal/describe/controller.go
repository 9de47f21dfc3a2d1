package describe

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.controller) }

func (d describer) controller(controller *plan.Controller) Description {
	kind, sources := d.subject.Kind, d.Code(controller.Primary.Name)
	if plan.FeaturesOf[plan.Related](d.subject) != nil {
		sources += " or one of the " + d.name(kind) + "'s relations"
	}
	e := Description{Summary: "sets up a controller that reconciles " + d.one(kind) + " when " + sources + " passes an event."}
	if rules := controller.Primary.Rules; len(rules.Only)+len(rules.When) > 0 {
		e.note("No relation and no requeue reaches " + d.one(kind) + " that this predicate pauses or does not handle.")
	}
	if !controller.Primary.Rules.EveryUpdate {
		e.note("If a reconcile may have read a stale " + d.name(kind) + " from the cache, one more follows.")
	}
	return e
}
