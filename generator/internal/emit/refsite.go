package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (f *file) refSite(ref operand, site plan.RefSite) (_ jen.Code, matches []term) {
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

func (f *file) refText(ref operand, text plan.Text) jen.Code {
	field, _, _ := f.follow(ref, text.Steps)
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
