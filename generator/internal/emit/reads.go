package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).reading) }

func (f *file) reading(s *plan.Subject, reading *plan.Reading) {
	f.relation(s, reading, relationCode{result: "Reading", pkg: "reads", rulesField: "Target", fields: []jen.Code{keyed("Reader", f.subjectKind(s))}})
}
