package emit

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// equalFile returns the mechanical part: the helpers that are called, and the guards against stale output.
func (e *emitter) equalFile() *file {
	f := e.newFile("zz_generated.equal.go")
	bodies := map[*plan.Helper][]jen.Code{}
	for i := 0; i < len(e.called); i++ {
		bodies[e.called[i]] = f.body(e.called[i].Body, pointee("a"), pointee("b"))
	}
	slices.SortFunc(e.called, func(x, y *plan.Helper) int { return cmp.Compare(e.names.helpers[x], e.names.helpers[y]) })
	for _, helper := range e.called {
		name := e.names.helpers[helper]
		f.declare(helperDoc(name, helper), jen.Func().Id(name).Params(jen.Id("a, b").Add(f.pointerTo(helper.Type))).Bool().Block(bodies[helper]...))
	}

	eachRules(e.plan, func(owner string, rules *plan.Rules) {
		if rules.Guard != nil {
			f.guard(owner, rules)
		}
	})
	if len(e.plan.Layouts) > 0 {
		doc := wrap(layoutsName + " lists the fields that each compared struct had when this file was generated. A name alone is a type that is compared as a whole.")
		f.declare(doc, jen.Var().Id(layoutsName).Op("=").Index().String().Add(onLines(quoted(e.plan.Layouts)...)))
	}
	return f
}

func (f *file) guard(owner string, rules *plan.Rules) {
	guard, name := rules.Guard, f.names.guards[rules]
	var fields, watched []jen.Code
	for _, value := range guard.Watched {
		watched = append(watched, jen.Values(jen.Lit(value.Path), jen.Lit(value.Selector)))
	}
	if watched != nil {
		fields = append(fields, keyed("layouts", jen.Id(layoutsName)), keyed("watched", jen.Index().Add(f.support("watchedValue")).Values(watched...)))
	}
	if guard.TopLevel != nil {
		fields = append(fields, keyed("topLevel", jen.Index().String().Values(quoted(guard.TopLevel)...)))
	}
	if guard.WithStatus {
		fields = append(fields, keyed("withStatus", jen.True()))
	}
	f.declare(wrap(name+" keeps "+owner+" from missing a field that is added after generation."),
		jen.Var().Id(name).Op("=").Op("&").Add(f.support("staleGuard")).Types(f.pointerTo(rules.Kind.Type)).Add(onLines(fields...)))
}
