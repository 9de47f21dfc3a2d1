package describe

import (
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.index) }

func (d describer) index(index *plan.Index) Description {
	parts := each(index.Parts, func(part plan.IndexPart) string {
		text := "by " + d.Code(part.Path)
		if part.KeepEmpty {
			text += " (empty or not)"
		}
		if len(part.When) > 0 {
			text += " if " + d.holds(part.When)
		}
		return text
	})
	return Description{Summary: "finds each cached " + d.name(d.subject.Kind) + " " + strings.Join(parts, ", and ") + "."}
}
