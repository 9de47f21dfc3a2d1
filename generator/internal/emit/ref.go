package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).reference) }

func (f *file) reference(s *plan.Subject, reference *plan.Reference) {
	var statements []jen.Code
	for _, site := range reference.Sites {
		statements = append(statements, f.walk(pointee("obj"), site.Steps, nil, visitor{
			zeroIsAbsent: true,
			visit:        func(ref operand) (jen.Code, []term) { return f.refSite(ref, site) },
		}))
	}
	f.relation(s, &reference.Relation, relationCode{
		supportType: "Reference", rulesField: "target",
		which: "that it names in " + series(reference.Paths(), "or"),
		notes: " Its TargetHandler works the other way: any event of " + one(s.Kind.Name) + " enqueues each " + reference.Rules.Kind.Name + " that it names.",
		fields: []jen.Code{
			keyed("referrer", f.kind(s.Kind)),
			keyed("index", jen.Lit(reference.Index)),
			keyed("names", f.collector(s.Kind, "names", f.qualified(typesPackage, "NamespacedName"), statements...)),
		},
	})
}
