package report

import (
	"fmt"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (s *section) cache(cache *plan.Cache) {
	rows := []string{"| Kind | The cache holds |", "|---|---|"}
	for _, kind := range cache.Kinds {
		rows = append(rows, fmt.Sprintf("| %s | %s |", prose(kindName(kind.Kind)), prose(describe.CachedKind(cache, kind))))
	}
	text := call(cache.Func) + " narrows the manager's cache. " + describe.CacheReads
	if cache.Key != "" {
		text += " The label is " + code(cache.Key+"="+cache.Value) + "."
	}
	s.notes = append(s.notes, text, strings.Join(rows, "\n"))
}
