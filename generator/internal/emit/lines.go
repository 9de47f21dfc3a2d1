package emit

import (
	"maps"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (f *file) lines(lines []plan.Line) (statements []jen.Code) {
	for _, line := range lines {
		statements = append(statements, jen.Id("changes").Dot("Check").Call(jen.Lit(line.Path), f.oneLine(line.Compare)))
		if len(line.Inner) > 0 {
			_, inA, _ := f.follow(pointee("a"), line.Present)
			_, inB, _ := f.follow(pointee("b"), line.Present)
			statements = append(statements, jen.If(allHold(append(inA, inB...))).Block(f.lines(line.Inner)...))
		}
	}
	return statements
}

// oneLine writes a comparison out if that takes one line, and otherwise calls it.
func (f *file) oneLine(helper *plan.Helper) jen.Code {
	trial := &emitter{out: f.out, names: f.names, needs: map[string]bool{}, isCalled: map[*plan.Helper]bool{}}
	scratch := trial.newFile("")
	code := scratch.equal(helper.Body, pointee("a"), pointee("b"))
	if scratch.multiline {
		return f.helper(helper).Call(jen.Id("a"), jen.Id("b"))
	}
	maps.Copy(f.needs, trial.needs)
	maps.Copy(f.imports, scratch.imports)
	for _, called := range trial.called {
		f.helper(called)
	}
	return code
}
