package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func appendTo(list string, value jen.Code) jen.Code {
	return jen.Id(list).Op("=").Append(jen.Id(list), value)
}

// collector returns a function of an object that returns the list which statements fill.
func (f *file) collector(kind *plan.Kind, list string, item jen.Code, statements ...jen.Code) jen.Code {
	return f.literal(jen.Id("obj").Add(f.pointerTo(kind.Type)), jen.Params(jen.Id(list).Index().Add(item)), append(statements, jen.Return(jen.Id(list))))
}

func (f *file) reference(s *plan.Subject, reference *plan.Reference) {
	var statements []jen.Code
	for _, site := range reference.Sites {
		statements = append(statements, f.walk(pointee("obj"), site.Steps, nil, visitor{
			zeroIsAbsent: true,
			visit:        func(ref operand) (jen.Code, []term) { return f.refSite(ref, site) },
		}))
	}
	fields := []jen.Code{keyed("referrer", f.kind(s.Kind)), keyed("index", jen.Lit(reference.Index))}
	fields = append(withFlag(fields, "metadataOnly", reference.MetadataOnly),
		keyed("names", f.collector(s.Kind, "names", f.qualified(typesPackage, "NamespacedName"), statements...)),
		keyed("target", f.rules(reference.Target)))
	f.function(reference.Func, referenceDoc(s, reference), f.generic("Reference", s.Kind, reference.Target.Kind),
		f.support("newReference").Call(f.generic("referenceRules", s.Kind, reference.Target.Kind).Add(onLines(fields...))))
}

func (f *file) index(s *plan.Subject, index *plan.Index) {
	var parts []jen.Code
	for _, part := range index.Parts {
		keys := visitor{
			zeroIsAbsent: part.Key.IsString(),
			visit:        func(key operand) (jen.Code, []term) { return appendTo("keys", f.text(key, part.Key)), nil },
		}
		if part.KeepEmpty {
			keys.absent = appendTo("keys", jen.Lit(""))
		}
		fields := withFlag(f.withTests(nil, "when", s.Kind, part.When), "keepEmpty", part.KeepEmpty)
		parts = append(parts, onLines(append(fields, keyed("keys", f.collector(s.Kind, "keys", jen.String(), f.walk(pointee("obj"), part.Steps, nil, keys))))...))
	}
	f.function(index.Func, indexDoc(s, index), f.generic("Index", s.Kind), f.generic("Index", s.Kind).Add(onLines(
		keyed("kind", f.kind(s.Kind)),
		keyed("name", jen.Lit(index.Index)),
		keyed("parts", jen.Index().Add(f.generic("indexPart", s.Kind)).Values(parts...)),
	)))
}
