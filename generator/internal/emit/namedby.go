package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).naming) }

func (f *file) naming(s *plan.Subject, naming *plan.Naming) {
	names, declarePodParts := f.namesFields(naming.Rules.Kind, &naming.Reference)
	code := relationCode{
		result: "Naming", pkg: "namedby", rulesField: "Referrer",
		fields: append([]jen.Code{keyed("Subject", f.subjectKind(s)), keyed("Path", jen.Lit(series(naming.Paths(), "or")))}, names...),
		which:  "that names it in " + placesOf(&naming.Reference),
		notes:  " An update that names another " + s.Kind.Name + " enqueues both.",
	}
	if naming.MetadataOnly {
		code.result, code.build, code.ifMetadataOnly = "MetadataNaming", "NewMetadata", " List returns PartialObjectMetadata."
	}
	f.relation(s, &naming.Relation, code)
	declarePodParts()
}
