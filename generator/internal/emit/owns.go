package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).ownership) }

func (f *file) ownership(s *plan.Subject, ownership *plan.Ownership) {
	code := relationCode{supportType: "Ownership", rulesField: "child", which: "that it controls", fields: []jen.Code{keyed("owner", f.kind(s.Kind))}}
	if ownership.AnyOwner {
		code.which = "that it owns, alone or with others,"
	}
	directChild := ownership.Rules.Kind
	if len(ownership.Via) > 0 {
		var kinds []jen.Code
		var words []string
		for _, kind := range ownership.Via {
			kinds, words = append(kinds, f.kind(kind)), append(words, one(kind.Name))
		}
		code.fields = append(code.fields, keyed("via", jen.Index().Op("*").Add(f.support("objectKind")).Values(kinds...)))
		code.which += " through " + series(words, "and")
		code.notes = " It also does when an object in between is created, is deleted or gets another owner."
		directChild = ownership.Via[0]
	}
	if ownership.Recorded {
		code.notes += " " + exported(one(directChild.Name)) + " outside the namespace of its " + s.Kind.Name +
			" names it in a label and an annotation. The garbage collector does not follow those, so a finalizer has to call Cleanup."
	}
	code.fields = withFlag(withFlag(code.fields, "anyOwner", ownership.AnyOwner), "recorded", ownership.Recorded)
	if ownership.MetadataOnly {
		code.notes += " List returns objects that hold only metadata."
	}
	if ownership.Cache != nil {
		code.fields = append(code.fields, keyed("label", jen.Id(cacheLabelName)))
	}
	f.relation(s, &ownership.Relation, code)
}
