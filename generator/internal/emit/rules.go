package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// rules returns the predicateRules of one of a subject's functions.
func (f *file) rules(s *plan.Subject, rules *plan.Rules) jen.Code {
	var fields []jen.Code
	if rules.Marker != "" && f.hasController(s.Kind) {
		fields = append(fields, keyed("marker", jen.Lit(rules.Marker)))
	}
	fields = append(fields, keyed("kind", f.kind(rules.Kind)))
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
	fields = withFlag(fields, "everyUpdate", rules.EveryUpdate)
	fields = f.withTargets(f.withGeneration(fields, rules), rules)
	if name, isShared := f.names.comparisons[rules]; isShared {
		fields = append(fields, keyed("fields", jen.Id(name)))
	} else if len(rules.Watched) > 0 {
		fields = append(fields, keyed("fields", f.literal(f.comparisonParams(rules), f.support("changeSet"), f.comparisonBody(rules))))
	}
	if rules.Guard != nil {
		fields = append(fields, keyed("ifStale", jen.Id(f.names.guards[rules])))
	}
	return f.generic("predicateRules", rules.Kind).Add(onLines(fields...))
}

// pair returns the parameters a and b, for two objects of a kind.
func (f *file) pair(kind *plan.Kind) *jen.Statement {
	return aAndB().Add(f.pointerTo(kind.Type))
}

func (f *file) comparisonParams(rules *plan.Rules) jen.Code {
	return jen.List(f.pair(rules.Kind), jen.Id("changes").Add(f.support("changeSet")))
}

func (f *file) comparisonBody(rules *plan.Rules) []jen.Code {
	return append(f.lines(rules.Lines), jen.Return(jen.Id("changes")))
}

func (f *file) withGeneration(fields []jen.Code, rules *plan.Rules) []jen.Code {
	if fields = withFlag(fields, "generation", rules.Generation); rules.Status == nil {
		return fields
	}
	a, b := jen.Op("&").Id("a"), jen.Op("&").Id("b")
	for _, name := range rules.Status {
		a, b = a.Dot(name), b.Dot(name)
	}
	differs := jen.Op("!").Add(f.qualified("reflect", "DeepEqual")).Call(a, b)
	return append(fields, keyed("statusChanged", f.literal(f.pair(rules.Kind), jen.Bool(), []jen.Code{jen.Return(differs)})))
}

func (f *file) withTargets(fields []jen.Code, rules *plan.Rules) []jen.Code {
	if len(rules.Targets) == 0 {
		return fields
	}
	var elements []jen.Code
	for _, targets := range rules.Targets {
		elements = append(elements, jen.Values(jen.Lit(series(targets.Paths, "or")), jen.Id(targets.Of.Name).Call().Dot("Targets")))
	}
	return append(fields, keyed("references", jen.Index().Add(f.generic("namedTargets", rules.Kind)).Add(onLines(elements...))))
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
