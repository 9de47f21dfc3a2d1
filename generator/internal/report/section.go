package report

import (
	"fmt"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// section collects what the page says about the markers that have no subject.
type section struct {
	notes []string
}

func packageNotes(features []plan.Feature) []string {
	var s section
	for _, feature := range features {
		switch feature := feature.(type) {
		case *plan.Cache:
			s.cache(feature)
		case *plan.Constants:
			s.constants(feature)
		default:
			panic(fmt.Sprintf("the report has no text for %T", feature))
		}
	}
	return s.notes
}

func join[T any](items []T, separator string, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, separator)
}
