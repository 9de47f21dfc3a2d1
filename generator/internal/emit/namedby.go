package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).naming) }

func (f *file) naming(s *plan.Subject, naming *plan.Naming) {
	names, declarePodParts := f.namesFields(naming.Rules.Kind, &naming.Reference)
	code := relationCode{result: "Naming", pkg: "namedby", rulesField: "Referrer", fields: []jen.Code{keyed("Subject", f.subjectKind(s))}}
	if !naming.Rules.EveryUpdate {
		code.fields = append(code.fields, keyed("Path", jen.Lit(describe.Series(naming.Paths(), "or"))))
	}
	code.fields = withFlag(append(code.fields, names...), "InMetadata", naming.InMetadata)
	if naming.MetadataOnly {
		code.result, code.build = "MetadataNaming", "NewMetadata"
	}
	f.relation(s, naming, code)
	declarePodParts()
}
