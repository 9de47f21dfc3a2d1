package report

import (
	"fmt"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).cache) }

func (s *section) cache(cache *plan.Cache) {
	rows := []string{"| Kind | The cache holds |", "|---|---|"}
	for _, kind := range cache.Kinds {
		rows = append(rows, fmt.Sprintf("| %s | %s |", prose(kindName(kind.Kind)), prose(kind.Words(cache))))
	}
	text := call(cache.Func) + " narrows the manager's cache. An object that is cached as metadata is read from the API server when it is asked for, and so is a kind that nothing watches."
	if cache.Key != "" {
		text += " The label is " + code(cache.Key+"="+cache.Value) + "."
	}
	s.notes = append(s.notes, text, strings.Join(rows, "\n"))
}
