package report

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// watch is one source of events: a row of the table, and an arrow of the graph.
type watch struct {
	plan.Func
	rules *plan.Rules
	// objects says in Markdown which objects are watched, and relation says it in plain text, on the arrow.
	objects, relation string
	// via lists the kinds between the subject and the watched kind, from the subject down.
	via   []*plan.Kind
	flags []plan.Flag
}

// events lists what passes the rules.
func events(rules *plan.Rules) string {
	passes := func(event string) bool { return !slices.Contains(rules.Skip, event) }
	var arrivals, lines []string
	if passes("create") {
		arrivals = append(arrivals, "creation")
	}
	if passes("update") && passes("resync") {
		arrivals = append(arrivals, "resync")
	}
	if passes("generic") {
		arrivals = append(arrivals, "generic events")
	}
	if len(arrivals) > 0 {
		line := strings.Join(arrivals, ", ")
		if len(rules.Becomes) > 0 && len(rules.Watched) == 0 {
			line += ", if " + tests(rules.Becomes)
		}
		lines = append(lines, line)
	}
	if passes("update") {
		lines = append(lines, updates(rules)...)
	}
	if rules.DropDeletes {
		return bullets(append(lines, "termination, but not the Delete event"))
	}
	return bullets(append(lines, "deletion"))
}

func updates(rules *plan.Rules) (lines []string) {
	if rules.EveryUpdate {
		return []string{"every update"}
	}
	if len(rules.Watched) > 0 {
		line := "a change to " + join(rules.Watched, ", ", func(path string) string {
			if path == "*" {
				return "any field"
			}
			return code(path)
		})
		if len(rules.Ignored) > 0 {
			line += ", except " + join(rules.Ignored, ", ", code)
		}
		lines = append(lines, line)
	}
	if rules.Status != nil {
		lines = append(lines, "a new generation, unless the status changed too")
	} else if rules.Generation {
		lines = append(lines, "a new generation")
	}
	for _, targets := range rules.Targets {
		lines = append(lines, join(targets.Paths, " or ", code)+" naming another object")
	}
	if len(rules.Becomes) > 0 {
		lines = append(lines, tests(rules.Becomes)+" becoming true")
	}
	var lifecycle []string
	if !rules.IgnoreFinalizers {
		lifecycle = append(lifecycle, "finalizers")
	}
	if !rules.IgnoreOwnerReferences {
		lifecycle = append(lifecycle, "owners")
	}
	if len(lifecycle) > 0 {
		lines = append(lines, "a change of "+strings.Join(lifecycle, " or "))
	}
	return lines
}

func conditions(w watch) string {
	var lines []string
	if len(w.rules.Only) > 0 {
		lines = append(lines, "only objects with "+tests(w.rules.Only))
	}
	if len(w.rules.When) > 0 {
		lines = append(lines, "paused, except for its deletion, unless this holds: "+tests(w.rules.When))
	}
	if len(lines) > 0 {
		lines = append(lines, "an update that makes a condition true or false passes too")
	}
	for _, flag := range w.flags {
		lines = append(lines, prose(flag.Words))
	}
	if len(lines) == 0 {
		return "none"
	}
	return bullets(lines)
}

// bullets returns a list that fits in a table's cell.
func bullets(items []string) string {
	return "• " + strings.Join(items, "<br>• ")
}

func tests(all []plan.Test) string {
	return join(all, " and ", func(test plan.Test) string { return code(test.Text) })
}

func join[T any](items []T, separator string, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, separator)
}
