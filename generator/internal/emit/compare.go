package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// body returns the statements that end a function with the result of a comparison.
func (f *file) body(c plan.Comparison, a, b operand) (statements []jen.Code) {
	switch c := c.(type) {
	case plan.At:
		if f.entryShortcut(c, a, b) != nil || c.Then == plan.Unwatched {
			break
		}
		a, inA, _ := f.follow(a, c.Steps)
		b, inB, _ := f.follow(b, c.Steps)
		if len(inA) > 0 {
			hasA, hasB := jen.Id("hasA"), jen.Id("hasB")
			statements = append(statements, jen.If(
				jen.List(hasA, hasB).Op(":=").List(allHold(inA), allHold(inB)), anyFails([]term{boolean(hasA), boolean(hasB)}),
			).Block(jen.Return(jen.Add(hasA).Op("==").Add(hasB))))
		}
		return append(statements, f.body(c.Then, a, b)...)
	case plan.Switch:
		for _, special := range c.Cases {
			both := slices.Concat(f.testTerms(a, special.Match), f.testTerms(b, special.Match))
			statements = append(statements, jen.If(allHold(both)).Block(f.body(special.Then, a, b)...))
		}
		return append(statements, f.body(c.Default, a, b)...)
	}
	return []jen.Code{jen.Return(f.equal(c, a, b))}
}

// equal returns an expression that is true if a and b are equal. It needs no parentheses next to &&.
func (f *file) equal(c plan.Comparison, a, b operand) jen.Code {
	switch c := c.(type) {
	case plan.Whole:
		return f.equalWhole(c, a, b)
	case plan.Custom:
		return f.qualified(c.ImportPath, c.Name).Call(a.value(), b.value())
	case *plan.Helper:
		return f.helper(c).Call(f.address(a), f.address(b))
	case plan.All:
		return f.equalAll(c, a, b)
	case plan.At:
		return f.equalAt(c, a, b)
	case plan.Pointer:
		return f.equalPointers(c, a, b)
	case plan.List:
		return f.equalLists(c, a, b)
	case plan.Map:
		return f.equalMaps(c, a, b)
	default:
		return f.literal(nil, jen.Bool(), f.body(c, a, b)).Call()
	}
}

// equalAll checks only once that a value is present in both or in neither, since go vet reports a repeat.
func (f *file) equalAll(c plan.All, a, b operand) jen.Code {
	all := new(jen.Statement)
	var checked [][]plan.Step
	for i, part := range c {
		if i > 0 {
			f.multiline = true
			all.Op("&&").Line()
		}
		at, _ := part.(plan.At)
		optional := optionalSteps(at.Steps)
		if optional != nil && slices.ContainsFunc(checked, func(steps []plan.Step) bool { return slices.Equal(steps, optional) }) {
			all.Add(f.equalIfPresent(at, a, b))
			continue
		}
		if all.Add(f.equal(part, a, b)); optional != nil {
			checked = append(checked, optional)
		}
	}
	return all
}

// optionalSteps returns the steps up to the last that may lead to no value, or nil.
func optionalSteps(steps []plan.Step) []plan.Step {
	for i, step := range slices.Backward(steps) {
		if step.Kind != plan.StepField && !step.Known {
			return steps[:i+1]
		}
	}
	return nil
}

// helper returns the function that does a helper's work, and makes sure that it exists.
func (f *file) helper(h *plan.Helper) *jen.Statement {
	if isDeep(h) {
		return f.runtime("deep.Equal")
	}
	if !f.isCalled[h] {
		f.isCalled[h], f.called = true, append(f.called, h)
	}
	return jen.Id(f.names.helpers[h])
}

func (f *file) equalWhole(how plan.Whole, a, b operand) jen.Code {
	if function := f.wholeFunc(how, true); function != nil {
		return function.Call(a.value(), b.value())
	}
	switch how {
	case plan.Unwatched:
		return jen.True()
	case plan.Identical:
		return a.value().Op("==").Add(b.value())
	case plan.ByTime:
		return a.field("Equal").value().Call(b.value())
	case plan.ByMetaTime:
		return f.method(a, "Equal", f.address(b))
	case plan.ByBigInt:
		return f.method(a, "Cmp", f.address(b)).Op("==").Lit(0)
	case plan.ByRawExtension:
		return f.runtime("rawjson.EqualExtension").Call(f.address(a), f.address(b))
	case plan.ByProto:
		return f.qualified(protoPackage, "Equal").Call(f.address(a), f.address(b))
	default:
		return f.qualified("reflect", "DeepEqual").Call(f.address(a), f.address(b))
	}
}

// wholeFunc returns the function that compares two values, if there is one. Some
// take an unnamed type, and serve only where the values are assignable to it.
func (f *file) wholeFunc(how plan.Whole, assignable bool) *jen.Statement {
	switch {
	case how == plan.ByFloat:
		return f.runtime("equal.Float")
	case how == plan.ByQuantity:
		return f.runtime("quantity.Equal")
	case how == plan.ByQuantities && assignable:
		return f.runtime("quantity.EqualLists")
	case how == plan.ByBytes && assignable:
		return f.qualified("bytes", "Equal")
	case how == plan.ByRawJSON && assignable:
		return f.runtime("rawjson.Equal")
	default:
		return nil
	}
}

// entryShortcut returns one call for a key of a map that is always there, or nil.
func (f *file) entryShortcut(c plan.At, a, b operand) jen.Code {
	last := len(c.Steps) - 1
	if c.Steps[last].Kind != plan.StepKey || c.Steps[last].Known || c.Then != plan.Identical ||
		slices.ContainsFunc(c.Steps[:last], func(step plan.Step) bool { return step.Kind != plan.StepField && !step.Known }) {
		return nil
	}
	a, _, _ = f.follow(a, c.Steps[:last])
	b, _, _ = f.follow(b, c.Steps[:last])
	return f.runtime("equal.Entry").Call(a.value(), b.value(), jen.Lit(c.Steps[last].Name), f.runtime("equal.Value"))
}

func (f *file) equalAt(c plan.At, a, b operand) jen.Code {
	if call := f.entryShortcut(c, a, b); call != nil {
		return call
	}
	valueA, inA, _ := f.follow(a, c.Steps)
	valueB, inB, _ := f.follow(b, c.Steps)
	if len(inA) == 0 {
		return f.equal(c.Then, valueA, valueB)
	}
	bothOrNeither := asOperand(inA).Op("==").Add(asOperand(inB))
	if c.Then == plan.Unwatched {
		return bothOrNeither
	}
	f.multiline = true
	return bothOrNeither.Op("&&").Line().Add(f.equalIfPresent(c, a, b))
}

// equalIfPresent is equalAt where the value is known to be present in both or in neither.
func (f *file) equalIfPresent(c plan.At, a, b operand) jen.Code {
	a, inA, _ := f.follow(a, c.Steps)
	b, _, _ = f.follow(b, c.Steps)
	return jen.Parens(jen.Add(anyFails(inA)).Op("||").Add(f.equal(c.Then, a, b)))
}

func (f *file) equalPointers(c plan.Pointer, a, b operand) jen.Code {
	if helper, ok := c.Elem.(*plan.Helper); ok && isDeep(helper) {
		return f.helper(helper).Call(a.value(), b.value())
	}
	switch c.Elem {
	case plan.Identical:
		return f.runtime("ptr.Equal").Call(a.value(), b.value())
	case plan.ByProto, plan.ByReflection:
		// These know what to do with nil.
		return f.equal(c.Elem, a.deref(), b.deref())
	case plan.Unwatched:
		return f.equalAt(plan.At{Steps: []plan.Step{{Kind: plan.StepDeref}}, Then: c.Elem}, a, b)
	default:
		return f.runtime("equal.Optional").Call(a.value(), b.value(), f.funcOfPointers(c.Elem, c.Type))
	}
}

// funcOfPointers returns a func(a, b *T) bool.
func (f *file) funcOfPointers(c plan.Comparison, t *plan.Type) jen.Code {
	if helper, ok := c.(*plan.Helper); ok {
		return f.helper(helper)
	}
	switch c {
	case plan.Identical:
		return f.runtime("ptr.Equal")
	case plan.ByRawExtension:
		return f.runtime("rawjson.EqualExtension")
	case plan.ByMetaTime:
		return jen.Parens(f.pointerTo(t)).Dot("Equal")
	default:
		return f.literal(aAndB().Add(f.pointerTo(t)), jen.Bool(), f.body(c, pointee("a"), pointee("b")))
	}
}

// funcOfValues returns a func(a, b T) bool.
func (f *file) funcOfValues(c plan.Comparison, t *plan.Type) jen.Code {
	if c == plan.Identical {
		return f.runtime("equal.Value")
	}
	if how, ok := c.(plan.Whole); ok {
		if function := f.wholeFunc(how, t.Form == plan.SliceType); function != nil {
			return function
		}
	}
	return f.literal(aAndB().Add(f.typeCode(t)), jen.Bool(), f.body(c, variable("a"), variable("b")))
}
