package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (f *file) rules(rules *plan.Rules) jen.Code {
	fields := []jen.Code{keyed("kind", f.kind(rules.Kind))}
	fields = f.withTests(fields, "only", rules.Kind, rules.Only)
	fields = f.withTests(fields, "when", rules.Kind, rules.When)
	fields = f.withTests(fields, "becomes", rules.Kind, rules.Becomes)
	var skipped []jen.Code
	for _, kind := range rules.Skip {
		skipped = append(skipped, f.support("Event"+exported(kind)))
	}
	if skipped != nil {
		fields = append(fields, keyed("skip", jen.Index().Add(f.support("EventKind")).Values(skipped...)))
	}
	fields = withFlag(fields, "dropDeletes", rules.DropDeletes)
	fields = withFlag(fields, "ignoreFinalizers", rules.IgnoreFinalizers)
	fields = withFlag(fields, "ignoreOwnerReferences", rules.IgnoreOwnerReferences)
	if len(rules.Watched) > 0 {
		params := jen.Id("a, b").Add(f.pointerTo(rules.Kind.Type)).Op(",").Id("changes").Add(f.support("changeSet"))
		fields = append(fields, keyed("fields", f.literal(params, f.support("changeSet"), append(f.lines(rules.Lines), jen.Return(jen.Id("changes"))))))
	}
	if rules.Guard != nil {
		fields = append(fields, keyed("ifStale", jen.Id(f.names.guards[rules])))
	}
	return f.generic("predicateRules", rules.Kind).Add(onLines(fields...))
}

func (f *file) withTests(fields []jen.Code, name string, kind *plan.Kind, tests []plan.Test) []jen.Code {
	if len(tests) == 0 {
		return fields
	}
	var elements []jen.Code
	for _, test := range tests {
		holds := f.literal(jen.Id("obj").Add(f.pointerTo(kind.Type)), jen.Bool(), f.testBody(pointee("obj"), test))
		elements = append(elements, jen.Values(append(withFlag(nil, "inMetadata", test.InMetadata), keyed("holds", holds))...))
	}
	return append(fields, keyed(name, f.generic("fieldTests", kind).Add(onLines(elements...))))
}
