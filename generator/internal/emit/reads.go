package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).reading) }

func (f *file) reading(s *plan.Subject, reading *plan.Reading) {
	code := relationCode{
		result: "Reading", pkg: "reads", rulesField: "Target",
		ifMetadataOnly: " A whole " + reading.Rules.Kind.Name + " is read from the API server.",
		which:          "that its last reconcile asked for",
		fields:         []jen.Code{keyed("Reader", f.subjectKind(s))},
	}
	if !reading.Rules.EveryUpdate {
		code.notes = " It also does when new labels move one into or out of a List that the reconcile made."
	}
	code.notes += " Only a Get or List through the controller's Client or Reader counts."
	f.relation(s, &reading.Relation, code)
}
