package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).selection) }

func (f *file) selection(s *plan.Subject, selection *plan.Selection) {
	var parts []jen.Code
	for _, part := range selection.Parts {
		fields := withFlag(f.withTests(nil, "When", s.Kind, part.When), "All", part.Form == plan.SelectAll)
		if part.Form != plan.SelectAll {
			fields = append(fields, keyed("Selectors", f.selectors(s.Kind, part)))
		}
		parts = append(parts, onLines(fields...))
	}
	fields := []jen.Code{keyed("Referrer", f.subjectKind(s)), keyed("Index", jen.Lit(selection.Index))}
	fields = withFlag(fields, "CrossNamespace", selection.Scope == plan.EveryNamespace)
	code := relationCode{
		result: "Selection", pkg: "selects", rulesField: "Target",
		fields: append(fields, keyed("Parts", jen.Index().Add(f.generic("selects.Part", s.Kind)).Values(parts...))),
	}
	f.relation(s, selection, code)
}

// selectors returns the function that finds an object's selectors in one place.
func (f *file) selectors(kind *plan.Kind, part plan.SelectorPart) jen.Code {
	labelSelector := f.qualified(plan.SelectorPackage, "LabelSelector")
	if part.Form == plan.NodeLabelMap {
		return f.collector(kind, "selectors", labelSelector, f.nodeSelectors(part.Steps, labelSelector))
	}
	visit := func(selector operand) (jen.Code, []term) {
		switch part.Form {
		case plan.LabelMap:
			return jen.Id("selectors").Op("=").Add(f.runtime("selects.AppendLabelMap")).Call(jen.Id("selectors"), selector.value()), nil
		case plan.DefinedLabelSelector:
			return appendTo("selectors", jen.Add(labelSelector).Call(selector.value())), nil
		default:
			return appendTo("selectors", selector.value()), nil
		}
	}
	return f.collector(kind, "selectors", labelSelector, f.walk(pointee("obj"), part.Steps, nil, visitor{visit: visit, zeroIsAbsent: part.Form == plan.LabelMap}))
}

// nodeSelectors appends an empty selector for each place that can hold a map, and fills it in if the map is there.
func (f *file) nodeSelectors(steps []plan.Step, labelSelector jen.Code) jen.Code {
	places := len(steps)
	for places > 0 && steps[places-1].Kind <= plan.StepKey {
		places--
	}
	fill := visitor{zeroIsAbsent: true, visit: func(labels operand) (jen.Code, []term) {
		last := jen.Id("selectors").Index(jen.Len(jen.Id("selectors")).Op("-").Lit(1))
		return last.Dot("MatchLabels").Op("=").Add(f.runtime("selects.PlainLabels")).Call(labels.value()), nil
	}}
	return f.walk(pointee("obj"), steps[:places], nil, visitor{visit: func(place operand) (jen.Code, []term) {
		return jen.Add(appendTo("selectors", jen.Add(labelSelector).Values())).Line().Add(f.walk(place, steps[places:], nil, fill)), nil
	}})
}
