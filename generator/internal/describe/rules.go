package describe

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (e *Description) pass(text string) { e.Passes = append(e.Passes, Item{Text: text}) }

func (e *Description) drop(text string) { e.Drops = append(e.Drops, Item{Text: text}) }

func (e *Description) note(text string) { e.Notes = append(e.Notes, text) }

// events describes the rules of a watch. alsoPasses lists updates that pass for a reason outside the rules.
func (d describer) events(summary string, rules *plan.Rules, alsoPasses ...string) Description {
	e := Description{Summary: summary}
	if rules.EveryUpdate && !rules.DropDeletes && len(rules.Skip)+len(rules.Only)+len(rules.When) == 0 {
		e.Summary += " Every event passes."
		return e
	}
	if rules.DropDeletes {
		e.pass("the steps of a deletion before the Delete event, such as a new deletionTimestamp")
		e.drop("the Delete event")
	} else {
		e.pass("every step of a deletion")
	}
	d.arrivals(&e, rules)
	skipsUpdates := slices.Contains(rules.Skip, "update")
	switch {
	case skipsUpdates:
	case rules.EveryUpdate:
		e.pass("every update")
		alsoPasses = nil
	default:
		d.updates(&e, rules)
	}
	for _, text := range alsoPasses {
		e.pass(text)
	}
	switch {
	case skipsUpdates:
		e.drop("any other update")
	case !rules.EveryUpdate:
		d.overlooked(&e, rules)
		e.drop("any other update, unless the generation shows that the watch missed one")
	}
	d.conditions(&e, rules)
	return e
}

// arrivals lists the events that have nothing to compare.
func (d describer) arrivals(e *Description, rules *plan.Rules) {
	var passed, skipped []string
	for _, arrival := range [][2]string{{"create", "a creation"}, {"resync", "a resync"}, {"generic", "a generic event"}} {
		if slices.Contains(rules.Skip, arrival[0]) || arrival[0] == "resync" && slices.Contains(rules.Skip, "update") {
			skipped = append(skipped, arrival[1])
		} else {
			passed = append(passed, arrival[1])
		}
	}
	switch {
	case passed == nil:
	case len(rules.Watched) == 0 && len(rules.Becomes) > 0:
		e.pass(Series(passed, "or") + ", if " + d.holds(rules.Becomes))
	default:
		e.pass(Series(passed, "or"))
	}
	if skipped != nil {
		e.drop(Series(skipped, "or") + ", unless the " + d.name(rules.Kind) + " is being deleted")
	}
}

func (d describer) updates(e *Description, rules *plan.Rules) {
	for _, path := range rules.Watched {
		if path == "*" {
			e.pass("a change to any field")
		} else {
			e.Passes = append(e.Passes, Item{"a change to " + d.Code(path), each(fieldsUnder(path, rules.Lines), d.Code)})
		}
	}
	if rules.Status != nil {
		e.pass("a new generation, unless the status changed too: without a status subresource, each status write raises it")
	} else if rules.Generation {
		e.pass("a new generation")
	}
	for _, targets := range rules.Targets {
		e.pass("an update that makes " + Series(each(targets.Paths, d.Code), "or") + " name another object")
	}
	if len(rules.Becomes) > 0 {
		e.pass("the update after which " + d.holds(rules.Becomes) + ", if that was not so before")
	}
	var lifecycle []string
	if !rules.IgnoreFinalizers {
		lifecycle = append(lifecycle, "finalizers")
	}
	if !rules.IgnoreOwnerReferences {
		lifecycle = append(lifecycle, "owners")
	}
	if lifecycle != nil {
		e.pass("a change of " + Series(lifecycle, "or"))
	}
}

// fieldsUnder returns the paths of the lines below a watched path.
func fieldsUnder(path string, lines []plan.Line) (paths []string) {
	for _, line := range lines {
		if strings.HasPrefix(line.Path, path+".") {
			paths = append(paths, line.Path)
		}
		paths = append(paths, fieldsUnder(path, line.Inner)...)
	}
	return paths
}

func (d describer) overlooked(e *Description, rules *plan.Rules) {
	for _, path := range rules.Ignored {
		e.drop("a change to " + d.Code(path) + ", which " + d.Code("ignore=") + " names")
	}
	for _, text := range each(rules.Overlooked, d.overlookedChange) {
		e.drop(text)
	}
}

func (d describer) overlookedChange(o plan.Overlooked) string {
	place := d.Code(o.Path)
	if o.AtAnyDepth {
		place = "a field " + place + " at any depth"
	}
	switch o.How {
	case plan.OverlookedOrder:
		return "a new order of the items in " + place
	case plan.OverlookedByFunc:
		return "a change to " + place + " that " + d.Code(o.Func) + " finds equal"
	default:
		return "a change to " + place + ", which has " + d.Code("+kube:ignore")
	}
}

// conditions notes what when= and only= take from the lists.
func (d describer) conditions(e *Description, rules *plan.Rules) {
	kind := d.name(rules.Kind)
	if len(rules.When) > 0 {
		paused := Series(each(rules.When, func(test plan.Test) string { return test.Opposite }), "or")
		e.note("While " + d.Prose(paused) + ", the " + kind + " is paused: only its deletion passes, and the updates that pause and resume it.")
	}
	if len(rules.Only) > 0 {
		e.note("It handles " + d.one(rules.Kind) + " only if " + d.holds(rules.Only) + ", and passes the updates that start and end that. " +
			"It drops every event of any other " + kind + ", its deletion too.")
	}
}
