package emit

import (
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// guards declares the guards against stale output, and the table that they read. Functions that watch the same share a guard.
func (f *file) guards() {
	var layouts plan.Layouts
	var declarations []jen.Code
	declared := map[*plan.Kind][]*plan.Rules{}
	eachRules(f.plan, func(_ string, rules *plan.Rules) {
		if rules.Guard == nil {
			return
		}
		declaration, earlier := jen.Id(f.names.guards[rules]).Op("="), declared[rules.Kind]
		if at := slices.IndexFunc(earlier, func(other *plan.Rules) bool { return sameGuard(other.Guard, rules.Guard) }); at >= 0 {
			declaration.Id(f.names.guards[earlier[at]])
		} else {
			declaration.Add(f.guard(rules))
			declared[rules.Kind] = append(earlier, rules)
		}
		layouts, declarations = rules.Guard.Layouts, append(declarations, declaration)
	})
	if declarations == nil {
		return
	}
	f.declare(wrap("These guards keep the comparisons from missing a field that a type gains after generation."), jen.Var().Defs(declarations...))

	var rows []jen.Code
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		fields := jen.Values(quoted(layouts[name])...)
		if layouts[name] == nil {
			fields = f.support("comparedWhole")
		}
		rows = append(rows, jen.Lit(name).Op(":").Add(fields))
	}
	f.declare(wrap(layoutsName+" lists the fields that each compared struct had when this file was generated."),
		jen.Var().Id(layoutsName).Op("=").Add(f.support("structLayouts")).Add(onLines(rows...)))
}

func sameGuard(a, b *plan.Guard) bool {
	return a.NewFields == b.NewFields && a.NewStatus == b.NewStatus &&
		slices.EqualFunc(a.Watched, b.Watched, func(x, y plan.WatchedValue) bool { return x.Path == y.Path && slices.Equal(x.Fields, y.Fields) })
}

func (f *file) guard(rules *plan.Rules) jen.Code {
	fields := []jen.Code{keyed("layouts", jen.Id(layoutsName))}
	var watched []jen.Code
	for _, value := range rules.Guard.Watched {
		watched = append(watched, jen.Values(jen.Lit(value.Path), jen.Index().String().Values(quoted(value.Fields)...)))
	}
	if watched != nil {
		fields = append(fields, keyed("watched", jen.Index().Add(f.support("watchedValue")).Values(watched...)))
	}
	fields = withFlag(withFlag(fields, "newFields", rules.Guard.NewFields), "newStatus", rules.Guard.NewStatus)
	return jen.Op("&").Add(f.generic("staleGuard", rules.Kind)).Add(onLines(fields...))
}
