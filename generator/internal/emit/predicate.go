package emit

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).predicate) }

func (f *file) predicate(s *plan.Subject, predicate *plan.Predicate) {
	f.function(predicate.Func, predicateDoc(s.Kind.Name, predicate.Rules), f.generic("Predicate", s.Kind), f.runtime("filter.New").Call(f.rules(s, predicate.Rules)))
}

func predicateDoc(kind string, rules *plan.Rules) string {
	passed := []string{"every step in the deletion of " + one(kind)}
	if rules.DropDeletes {
		passed[0] += " except the final Delete event"
	}
	switch {
	case slices.Contains(rules.Skip, "create"):
	case len(rules.Watched) == 0 && len(rules.Becomes) > 0:
		passed = append(passed, "its creation if "+allOf(rules.Becomes))
	default:
		passed = append(passed, "its creation")
	}
	var more string
	if !slices.Contains(rules.Skip, "update") {
		if rules.EveryUpdate {
			passed = append(passed, "every update")
		} else if changes := changesOf(rules); changes != "" {
			passed, more = append(passed, "each update that changes "+changes), exceptionsOf(rules)
		}
		more += otherUpdatesOf(rules)
	}
	if last := len(passed) - 1; last > 1 {
		passed[last-1] += "," // The last item is often a list itself.
	}
	doc := "passes " + series(passed, "and") + "." + more
	if len(rules.Skip) > 0 {
		doc += " It skips " + series(rules.Skip, "and") + " events, unless they are part of a deletion."
	}
	return doc + conditionsOf(kind, rules)
}

// otherUpdatesOf returns the sentences about updates that pass whether or not a watched field changes.
func otherUpdatesOf(rules *plan.Rules) (text string) {
	if len(rules.Becomes) > 0 {
		text = " It also passes the update after which " + allOf(rules.Becomes) + ", if that was not so before."
	}
	var paths []string
	for _, targets := range rules.Targets {
		paths = append(paths, targets.Paths...)
	}
	if paths != nil {
		text += " It also passes an update that makes " + series(paths, "or") + " name another object."
	}
	return text
}

// conditionsOf returns the sentences about when= and only=.
func conditionsOf(kind string, rules *plan.Rules) (text string) {
	if len(rules.When) > 0 {
		var paused []string
		for _, test := range rules.When {
			paused = append(paused, test.Opposite)
		}
		text += " While " + series(paused, "or") + ", the " + kind + " is paused: only its deletion passes, and the updates that pause and resume it."
	}
	if len(rules.Only) > 0 {
		text += " All this holds only while " + allOf(rules.Only) + ", and for the updates that start or end that. Every event of any other " + kind + " is dropped."
	}
	return text
}
