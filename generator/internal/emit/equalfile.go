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
	f.directives = allowDeprecated
	bodies := map[*plan.Helper][]jen.Code{}
	for i := 0; i < len(e.called); i++ {
		bodies[e.called[i]] = f.body(e.called[i].Body, pointee("a"), pointee("b"))
	}
	slices.SortFunc(e.called, func(x, y *plan.Helper) int { return cmp.Compare(e.names.helpers[x], e.names.helpers[y]) })
	for _, helper := range e.called {
		name := e.names.helpers[helper]
		f.declare(helperDoc(name, helper), jen.Func().Id(name).Params(aAndB().Add(f.pointerTo(helper.Type))).Bool().Block(bodies[helper]...))
	}

	f.guards()
	return f
}
