package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (f *file) refSite(ref operand, site plan.RefSite) (_ jen.Code, matches []term) {
	// Where there is no name there is no reference, so one check of its pointers serves all the fields behind them.
	if !site.Name.Hidden && site.Name.Default == "" {
		_, matches, _ = f.follow(ref, site.Name.Steps)
		site = site.WithNameKnown()
	}
	for _, filter := range site.Filters {
		function := "isOneOf"
		if filter.IsAPIVersion {
			function = "refersToGroup"
		}
		match := f.support(function).Call(append([]jen.Code{f.refText(ref, filter.Text)}, quoted(filter.Accepted)...)...)
		if matches != nil {
			match = jen.Line().Add(match)
		}
		matches = append(matches, boolean(match))
	}
	key, name := f.qualified(typesPackage, "NamespacedName"), keyed("Name", f.refText(ref, site.Name))
	if site.Namespace == nil {
		return appendTo("names", key.Values(name)), matches
	}
	return appendTo("names", key.Add(onLines(keyed("Namespace", f.refText(ref, *site.Namespace)), name))), matches
}

// refText returns the expression for a text. A nil pointer on the way to it gives its default.
func (f *file) refText(ref operand, text plan.Text) jen.Code {
	if text.Hidden {
		var names []string
		for _, step := range text.Steps {
			if step.Kind == plan.StepField {
				names = append(names, step.Name)
			}
		}
		return f.support("hiddenText").Call(append([]jen.Code{f.address(ref), jen.Lit(text.Default)}, quoted(names)...)...)
	}
	field, present, _ := f.follow(ref, text.Steps)
	value := f.textAt(field, text)
	if len(present) == 0 {
		return value
	}
	return f.literal(nil, jen.String(), []jen.Code{jen.If(anyFails(present)).Block(jen.Return(jen.Lit(text.Default))), jen.Return(value)}).Call()
}

func (f *file) textAt(field operand, text plan.Text) jen.Code {
	value := field.value()
	switch {
	case text.Optional:
		return f.support("textOr").Call(value, jen.Lit(text.Default))
	case text.Defined:
		value = jen.String().Call(value)
	}
	if text.Default != "" {
		return f.qualified("cmp", "Or").Call(value, jen.Lit(text.Default))
	}
	return value
}
