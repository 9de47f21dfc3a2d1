package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// rules returns the filter.Rules of one of a subject's functions.
func (f *file) rules(s *plan.Subject, rules *plan.Rules) jen.Code {
	var fields []jen.Code
	if rules.Marker != "" && f.isAudited(s.Kind) {
		fields = append(fields, keyed("Marker", jen.Lit(rules.Marker)))
	}
	fields = append(fields, keyed("Kind", f.kindAs(rules.Kind, rules.Unstructured)))
	fields = f.withTests(fields, "Only", rules.Kind, rules.Only)
	fields = f.withTests(fields, "When", rules.Kind, rules.When)
	fields = f.withTests(fields, "Becomes", rules.Kind, rules.Becomes)
	var skipped []jen.Code
	for _, kind := range rules.Skip {
		skipped = append(skipped, f.runtime("object.Event"+exported(kind)))
	}
	if skipped != nil {
		fields = append(fields, keyed("Skip", jen.Index().Add(f.runtime("object.EventKind")).Values(skipped...)))
	}
	if !rules.EveryUpdate || len(rules.Skip)+len(rules.When) > 0 {
		fields = append(fields, keyed("PassDeletion", f.runtime("object.IsDeletion")))
	}
	fields = withFlag(fields, "DropDeletes", rules.DropDeletes)
	fields = withFlag(fields, "IgnoreFinalizers", rules.IgnoreFinalizers)
	fields = withFlag(fields, "IgnoreOwnerReferences", rules.IgnoreOwnerReferences)
	fields = withFlag(fields, "EveryUpdate", rules.EveryUpdate)
	fields = f.withTargets(f.withGeneration(fields, rules), rules)
	if name, isShared := f.names.comparisons[rules]; rules.EveryUpdate && len(rules.Watched) > 0 {
		fields = append(fields, keyed("Fields", f.generic("filter.ByReflection", rules.Kind)))
	} else if isShared {
		fields = append(fields, keyed("Fields", jen.Id(name)))
	} else if len(rules.Watched) > 0 {
		fields = append(fields, keyed("Fields", f.literal(f.comparisonParams(rules), f.runtime("filter.Changes"), f.comparisonBody(rules))))
	}
	if rules.Guard != nil {
		fields = append(fields, keyed("IfStale", jen.Id(f.names.guards[rules])))
	}
	return f.generic("filter.Rules", rules.Kind).Add(onLines(fields...))
}

// pair returns the parameters a and b, for two objects of a kind.
func (f *file) pair(kind *plan.Kind) *jen.Statement {
	return aAndB().Add(f.pointerTo(kind.Type))
}

func (f *file) comparisonParams(rules *plan.Rules) jen.Code {
	return jen.List(f.pair(rules.Kind), jen.Id("changes").Add(f.runtime("filter.Changes")))
}

func (f *file) comparisonBody(rules *plan.Rules) []jen.Code {
	return append(f.lines(rules.Lines), jen.Return(jen.Id("changes")))
}

func (f *file) withGeneration(fields []jen.Code, rules *plan.Rules) []jen.Code {
	if fields = withFlag(fields, "Generation", rules.Generation); rules.Status == nil {
		return fields
	}
	a, b := jen.Op("&").Id("a"), jen.Op("&").Id("b")
	for _, name := range rules.Status {
		a, b = a.Dot(name), b.Dot(name)
	}
	differs := jen.Op("!").Add(f.qualified("reflect", "DeepEqual")).Call(a, b)
	return append(fields, keyed("StatusChanged", f.literal(f.pair(rules.Kind), jen.Bool(), []jen.Code{jen.Return(differs)})))
}

func (f *file) withTargets(fields []jen.Code, rules *plan.Rules) []jen.Code {
	if len(rules.Targets) == 0 {
		return fields
	}
	var elements []jen.Code
	for _, targets := range rules.Targets {
		elements = append(elements, jen.Values(keyed("Path", jen.Lit(describe.Series(targets.Paths, "or"))), keyed("Targets", jen.Id(targets.Of.Name).Call().Dot("Targets"))))
	}
	return append(fields, keyed("References", jen.Index().Add(f.generic("filter.NamedTargets", rules.Kind)).Add(onLines(elements...))))
}

func (f *file) withTests(fields []jen.Code, name string, kind *plan.Kind, tests []plan.Test) []jen.Code {
	if len(tests) == 0 {
		return fields
	}
	var elements []jen.Code
	for _, test := range tests {
		holds := f.literal(jen.Id("obj").Add(f.pointerTo(kind.Type)), jen.Bool(), f.testBody(pointee("obj"), test))
		elements = append(elements, jen.Values(append(withFlag(nil, "InMetadata", test.InMetadata), keyed("Holds", holds))...))
	}
	return append(fields, keyed(name, f.generic("object.Tests", kind).Add(onLines(elements...))))
}
