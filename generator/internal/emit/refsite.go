package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// refCode writes the code that collects a reference's names.
type refCode struct {
	*file
	// parts holds the name of each Pod part's function, by its ID.
	parts map[string]string
}

// statements returns the code that appends what obj names at some sites to names.
func (c refCode) statements(sites []plan.RefSite) (statements []jen.Code) {
	for _, site := range sites {
		statements = append(statements, c.statement(site))
	}
	return statements
}

func (c refCode) statement(site plan.RefSite) jen.Code {
	obj := pointee("obj")
	from := func(start operand, steps []plan.Step, outer string, namespace jen.Code) jen.Code {
		return c.walk(start, steps, nil, visitor{
			zeroIsAbsent: true, outer: outer,
			visit: func(ref operand) (jen.Code, []term) { return c.appendNames(ref, site, namespace) },
		})
	}
	start := obj
	if site.Func != nil {
		start = operand{code: c.goName(*site.Func).Call(jen.Id("obj")), used: new(bool)}
	}
	outer := site.NamespaceFrom
	switch {
	case outer == nil:
		return from(start, site.Steps, "", nil)
	case outer.After == 0:
		return from(start, site.Steps, "", c.refText(obj, outer.Text))
	default:
		return c.walk(obj, site.Steps[:outer.After], nil, visitor{visit: func(item operand) (jen.Code, []term) {
			return from(item, site.Steps[outer.After:], item.name, c.refText(item, outer.Text)), nil
		}})
	}
}

// appendNames returns the statement for the value that a site's steps lead to. namespace may be nil.
func (c refCode) appendNames(ref operand, site plan.RefSite, namespace jen.Code) (jen.Code, []term) {
	var names *jen.Statement
	switch {
	case site.Part != nil:
		names = jen.Id(c.parts[site.Part.ID]).Call(c.address(ref)).Op("...")
	case site.Splits:
		names = c.runtime("refname.Split").Call(c.refText(ref, site.Name))
	case site.Func != nil && len(site.Steps) == 0:
		names = ref.value().Op("...")
	default:
		return c.appendName(ref, site, namespace)
	}
	if namespace != nil {
		return jen.Id("names").Op("=").Add(c.runtime("refname.AppendInNamespace")).Call(jen.Id("names"), namespace, names), nil
	}
	return appendTo("names", names), nil
}

func (f *file) appendName(ref operand, site plan.RefSite, namespace jen.Code) (_ jen.Code, matches []term) {
	// Where there is no name there is no reference, so one check of its pointers serves all the fields behind them.
	if !site.Name.Hidden && site.Name.Default == "" {
		_, matches, _ = f.follow(ref, site.Name.Steps)
		site = site.WithNameKnown()
	}
	for _, filter := range site.Filters {
		function := "refname.IsOneOf"
		if filter.IsAPIVersion {
			function = "refname.IsInGroup"
		} else if filter.AnyCase {
			function = "refname.IsKind"
		}
		match := f.runtime(function).Call(append([]jen.Code{f.refText(ref, filter.Text)}, quoted(filter.Accepted)...)...)
		if matches != nil {
			match = jen.Line().Add(match)
		}
		matches = append(matches, boolean(match))
	}
	key, name := f.qualified(typesPackage, "NamespacedName"), keyed("Name", f.refText(ref, site.Name))
	switch {
	case site.Namespace == nil && namespace == nil:
		return appendTo("names", key.Values(name)), matches
	case namespace == nil:
		namespace = f.refText(ref, *site.Namespace)
	case site.Namespace != nil:
		namespace = f.qualified("cmp", "Or").Call(f.refText(ref, *site.Namespace), namespace)
	}
	return appendTo("names", key.Add(onLines(keyed("Namespace", namespace), name))), matches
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
		return f.runtime("refname.HiddenText").Call(append([]jen.Code{f.address(ref), jen.Lit(text.Default)}, quoted(names)...)...)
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
		return f.runtime("refname.TextOr").Call(value, jen.Lit(text.Default))
	case text.Defined:
		value = jen.String().Call(value)
	}
	if text.Default != "" {
		return f.qualified("cmp", "Or").Call(value, jen.Lit(text.Default))
	}
	return value
}
