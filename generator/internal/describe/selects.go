package describe

import (
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.selection) }

func (d describer) selection(selection *plan.Selection) Description {
	target := d.name(selection.Rules.Kind)
	ways := each(selection.Parts, func(part plan.SelectorPart) string {
		way := "each " + target + " that " + d.Code(part.Path) + " matches"
		switch part.Form {
		case plan.SelectAll:
			way = "every " + target
		case plan.NodeLabelMap:
			way += " (every Node, if it is empty)"
		}
		if len(part.When) > 0 {
			way += " if " + d.holds(part.When)
		}
		return way
	})
	paths := each(selection.Parts, func(part plan.SelectorPart) string {
		if part.Form == plan.SelectAll {
			return "all=true"
		}
		return part.Path
	})
	where := map[plan.SelectionScope]string{plan.OwnNamespace: " in its own namespace", plan.EveryNamespace: " in any namespace"}
	return d.relation(&selection.Relation, related{
		which: "that it selects" + where[selection.Scope], label: "selected by " + strings.Join(paths, ", "),
		relinks:        []string{"every change of labels, which is matched on the old and the new ones"},
		notes:          []string{"The " + d.name(d.subject.Kind) + " selects " + strings.Join(ways, ", and ") + "."},
		ifMetadataOnly: "List reads each whole " + target + " from the API server.",
	})
}
