package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).constants) }

// constants makes the output fail to compile once a constant has another value, since it would drop that value's events.
func (f *file) constants(_ *plan.Subject, constants *plan.Constants) {
	var checks []jen.Code
	for _, constant := range constants.All {
		if !constant.Checked {
			continue
		}
		name := f.goName(constant.GoName)
		if constant.IsFloat {
			name = jen.Float64().Call(name)
		}
		same := name.Op("==").Id(constant.Value)
		switch constant.Value {
		case "true":
			same = jen.Bool().Call(f.goName(constant.GoName))
		case "false":
			same = jen.Op("!").Bool().Call(f.goName(constant.GoName))
		}
		checks = append(checks, jen.Id("_").Op("=").Map(jen.Bool()).Int().Values(jen.False().Op(":").Lit(0), same.Op(":").Lit(1)))
	}
	if checks != nil {
		f.declare(wrap(`The code below has the values of these constants. A "duplicate key" error here means that one has changed: run predicate-gen again.`),
			jen.Var().Defs(checks...))
	}
}

func (f *file) goName(name plan.GoName) *jen.Statement {
	if name.InOutput {
		return jen.Id(name.Name)
	}
	return f.qualified(name.ImportPath, name.Name)
}
