package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).selection) }

func (s *section) selection(selection *plan.Selection) {
	where := map[plan.SelectionScope]string{plan.OwnNamespace: "in its namespace ", plan.EveryNamespace: "in any namespace "}
	which := where[selection.Scope] + join(selection.Parts, ", or ", func(part plan.SelectorPart) string {
		text := "that " + code(part.Path) + " selects"
		switch part.Form {
		case plan.SelectAll:
			text = "with any labels"
		case plan.NodeLabelMap:
			text += " (every Node, if it is empty)"
		}
		if len(part.When) > 0 {
			text += " if " + tests(part.When)
		}
		return text
	})
	s.addRelation(&selection.Relation, which, "selected by "+join(selection.Parts, ", ", func(part plan.SelectorPart) string {
		if part.Form == plan.SelectAll {
			return "all=true"
		}
		return part.Path
	}))
	row := &s.watches[len(s.watches)-1]
	row.flags = append([]plan.Flag{{Words: "A change of labels always passes, and is matched on the old and the new ones."}}, row.flags...)
}
