package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).ownership) }

func (f *file) ownership(s *plan.Subject, ownership *plan.Ownership) {
	code := relationCode{result: "Ownership", pkg: "owns", rulesField: "Child", fields: []jen.Code{keyed("Owner", f.subjectKind(s))}}
	var via []jen.Code
	for _, kind := range ownership.Via {
		via = append(via, f.kindAs(kind, ownership.Rules.Unstructured))
	}
	if via != nil {
		code.fields = append(code.fields, keyed("Via", f.runtime("via.Through").Values(via...)))
	}
	if code.fields = withFlag(code.fields, "AnyOwner", ownership.AnyOwner); ownership.Recorded {
		code.fields = append(code.fields, keyed("Records", f.runtime("recorded.Records").Values()))
	}
	code.fields = withFlag(code.fields, "AlwaysRecord", ownership.AlwaysRecord)
	if ownership.MetadataOnly {
		code.result, code.build = "MetadataOwnership", "NewMetadata"
	}
	if ownership.Labelled {
		code.fields = append(code.fields, keyed("Labels", jen.Id(f.cacheLabelsName())))
	}
	f.relation(s, ownership, code)
}
