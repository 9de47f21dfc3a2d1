package report

import (
	"fmt"
	"reflect"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// section collects what the page says about one subject, or about a whole package.
type section struct {
	// subject is nil for a package.
	subject *plan.Subject
	// wiring is the sentence above the table of watches, and notes are the paragraphs below it.
	wiring  string
	watches []watch
	notes   []string
}

// describers goes by the type of a feature.
var describers = map[reflect.Type]func(*section, plan.Feature){}

// register says how to describe one type of feature. Each marker's file calls it.
func register[F plan.Feature](describe func(*section, F)) {
	describers[reflect.TypeFor[F]()] = func(s *section, feature plan.Feature) { describe(s, feature.(F)) }
}

func newSection(subject *plan.Subject, features []plan.Feature) *section {
	s := &section{subject: subject, wiring: "Each row takes effect where your code passes it to a controller."}
	for _, feature := range features {
		if describe := describers[reflect.TypeOf(feature)]; describe != nil {
			describe(s, feature)
		} else if related, ok := feature.(plan.Related); ok {
			s.addRelation(related.Shared(), "found by "+code(feature.Function().Quotes[0].Text), feature.Function().Name)
		} else {
			panic(fmt.Sprintf("report has no describer for %T", feature))
		}
	}
	return s
}

// addRelation adds a relation's row. which follows the kind's name, in Markdown, and arrow is plain text for the graph.
func (s *section) addRelation(relation *plan.Relation, which, arrow string) {
	objects := "Each " + prose(kindName(relation.Rules.Kind)) + " " + which
	if relation.MetadataOnly {
		objects += ", as metadata only"
	} else if relation.Rules.Unstructured {
		objects += ", as Unstructured"
	}
	s.watches = append(s.watches, watch{Func: relation.Func, rules: relation.Rules, objects: objects, relation: arrow, via: relation.Via, flags: relation.Flags})
}
