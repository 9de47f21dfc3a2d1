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
	via []*plan.Kind
}

func watchesOf(subject *plan.Subject) (watches []watch) {
	for _, p := range subject.Predicates {
		watches = append(watches, watch{Func: p.Func, rules: p.Rules, objects: "The " + prose(subject.Kind.Name) + " itself", relation: p.Name})
	}
	for _, owns := range subject.Owns {
		w := watch{Func: owns.Func, rules: owns.Child, relation: "owned", via: owns.Via}
		w.objects = "Each " + prose(kindName(owns.Child.Kind)) + " that it owns"
		if len(owns.Via) > 0 {
			w.objects += " through " + join(owns.Via, " and ", func(kind *plan.Kind) string { return prose(kind.Name) })
		}
		if owns.AnyOwner {
			w.objects += ", as the controller or not"
		}
		if owns.Recorded {
			w.objects, w.relation = w.objects+", by ownerReference or by record", "owned, recorded"
		}
		watches = append(watches, w)
	}
	for _, ref := range subject.Refs {
		var paths []string
		for _, site := range ref.Sites {
			paths = append(paths, site.Path)
		}
		w := watch{Func: ref.Func, rules: ref.Target, relation: "named in " + strings.Join(paths, ", ")}
		w.objects = "Each " + prose(kindName(ref.Target.Kind)) + " named in " + join(paths, ", ", code)
		if ref.MetadataOnly {
			w.objects += ", as metadata only"
		}
		watches = append(watches, w)
	}
	return watches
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

func conditions(rules *plan.Rules) string {
	var lines []string
	if len(rules.Only) > 0 {
		lines = append(lines, "only objects with "+tests(rules.Only))
	}
	if len(rules.When) > 0 {
		lines = append(lines, "paused, but for deletion, unless "+tests(rules.When))
	}
	if len(lines) == 0 {
		return "none"
	}
	return bullets(append(lines, "an update that flips a condition wakes it too"))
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
