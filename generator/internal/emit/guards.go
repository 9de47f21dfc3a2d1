package emit

import (
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// guards declares the guards against stale output, and the table that they read.
func (f *file) guards() {
	var guard *plan.Guard
	var declarations []jen.Code
	eachRules(f.plan, func(rules *plan.Rules) {
		if rules.Guard != nil {
			guard, declarations = rules.Guard, append(declarations, jen.Id(f.names.guards[rules]).Op("=").Add(f.guard(rules)))
		}
	})
	if declarations == nil {
		return
	}
	f.declare(wrap("These guards keep the comparisons from missing a field that a type gains after generation."), jen.Var().Defs(declarations...))

	// A struct of Kubernetes' own can go stale only if the output names its fields. The others are left to deep.Equal.
	named := maps.Clone(guard.ByLine)
	for _, helper := range f.called {
		named[helper.Type.ImportPath+"."+helper.Type.Name] = true
	}
	layouts := maps.Clone(guard.Layouts)
	maps.DeleteFunc(layouts, func(name string, _ []string) bool { return plan.IsKubernetesPackage(name) && !named[name] })

	var rows []jen.Code
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		fields := jen.Values(quoted(layouts[name])...)
		if layouts[name] == nil {
			fields = f.runtime("filter.ComparedWhole")
		}
		rows = append(rows, jen.Lit(name).Op(":").Add(fields))
	}
	f.declare(wrap(f.layoutsName()+" lists the fields that each struct had when its comparison was generated."),
		jen.Var().Id(f.layoutsName()).Op("=").Add(f.runtime("filter.Layouts")).Add(onLines(rows...)))
}

func (f *file) layoutsName() string {
	return f.freeName("generatedLayouts")
}

func (f *file) guard(rules *plan.Rules) jen.Code {
	fields := []jen.Code{keyed("Layouts", jen.Id(f.layoutsName()))}
	var watched []jen.Code
	for _, value := range rules.Guard.Watched {
		watched = append(watched, jen.Values(keyed("Path", jen.Lit(value.Path)), keyed("Fields", jen.Index().String().Values(quoted(value.Fields)...))))
	}
	if watched != nil {
		fields = append(fields, keyed("Watched", jen.Index().Add(f.runtime("filter.WatchedValue")).Values(watched...)))
	}
	fields = withFlag(withFlag(fields, "NewFields", rules.Guard.NewFields), "NewStatus", rules.Guard.NewStatus)
	return jen.Op("&").Add(f.generic("filter.Guard", rules.Kind)).Add(onLines(fields...))
}
