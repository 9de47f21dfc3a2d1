package report

import (
	"fmt"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (s *section) cache(cache *plan.Cache) {
	rows := []string{"| Kind | Objects in the cache | Held as | All objects are needed by |", "|---|---|---|---|"}
	for _, kind := range cache.Kinds {
		objects, form, why := "those with "+code(cache.Key+"="+cache.Value), "full objects", "nothing"
		if kind.MetadataOnly {
			form = "metadata only"
		}
		if reason := kind.Whole; reason != nil {
			if objects, why = "all", "the "+code(reason.Marker)+" of "+call(*reason.Func); reason.Note != "" {
				why += ": " + prose(reason.Note)
			}
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |", prose(kindName(kind.Kind)), objects, form, why))
	}
	s.notes = append(s.notes,
		call(cache.Func)+" narrows the manager's cache. A read of what it leaves out goes to the API server. A kind that is not listed is cached whole.",
		strings.Join(rows, "\n"))
}
