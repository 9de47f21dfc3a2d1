package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).ownership) }

func (f *file) ownership(s *plan.Subject, ownership *plan.Ownership) {
	code := relationCode{result: "Ownership", pkg: "owns", rulesField: "Child", which: "that it controls", fields: []jen.Code{keyed("Owner", f.subjectKind(s))}}
	if ownership.AnyOwner {
		code.which = "that it owns, alone or with others,"
	}
	directChild := ownership.Rules.Kind
	if len(ownership.Via) > 0 {
		var kinds []jen.Code
		var words []string
		for _, kind := range ownership.Via {
			kinds, words = append(kinds, f.kindAs(kind, ownership.Rules.Unstructured)), append(words, one(kind.Name))
		}
		code.fields = append(code.fields, keyed("Via", jen.Index().Op("*").Add(f.runtime("object.Kind")).Values(kinds...)))
		code.which += " through " + series(words, "and")
		code.notes = " It also does when an object in between is created, is deleted or gets another owner."
		directChild = ownership.Via[0]
	}
	if ownership.AlwaysRecord {
		code.notes += " Each " + directChild.Name + " names its " + s.Kind.Name + " in a label and an annotation, so it may be in any namespace or cluster." +
			" The garbage collector does not follow those, so a finalizer has to call Cleanup."
	} else if ownership.Recorded {
		code.notes += " " + exported(one(directChild.Name)) + " outside the namespace of its " + s.Kind.Name +
			" names it in a label and an annotation. The garbage collector does not follow those, so a finalizer has to call Cleanup."
	}
	code.fields = withFlag(withFlag(code.fields, "AnyOwner", ownership.AnyOwner), "Recorded", ownership.Recorded)
	code.fields = withFlag(code.fields, "AlwaysRecord", ownership.AlwaysRecord)
	if ownership.MetadataOnly {
		code.result, code.build, code.ifMetadataOnly = "MetadataOwnership", "NewMetadata", " List returns PartialObjectMetadata."
	}
	if ownership.Cache != nil {
		code.fields = append(code.fields, keyed("Label", jen.Id(f.cacheLabelName())))
	}
	f.relation(s, &ownership.Relation, code)
}
