package emit

import (
	"slices"
	"strconv"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// visitor says what to do with each value that some steps lead to.
type visitor struct {
	// visit returns a statement for a value, and further conditions for running it.
	visit func(operand) (jen.Code, []term)
	// zeroIsAbsent says that a missing key needs no check, since the zero value has the same effect.
	zeroIsAbsent bool
	// absent runs in place of a value that is not there, if it is set.
	absent jen.Code
	// outer names a variable that visit uses, and that no loop may hide.
	outer string
}

// followLoosely is follow without the check of a final key, for when the zero value will do.
func (f *file) followLoosely(o operand, steps []plan.Step, zeroIsAbsent bool) (operand, []term, []plan.Step) {
	if last := len(steps) - 1; zeroIsAbsent && last >= 0 && steps[last].Kind == plan.StepKey {
		steps = slices.Clone(steps)
		steps[last].Known = true
	}
	return f.follow(o, steps)
}

// walk returns the statement that visits each value that steps lead to, where conditions hold.
func (f *file) walk(o operand, steps []plan.Step, conditions []term, v visitor) jen.Code {
	o, present, rest := f.followLoosely(o, steps, v.zeroIsAbsent)
	var statement jen.Code
	var more []term
	if len(rest) == 0 {
		statement, more = v.visit(o)
	} else {
		statement = f.loop(o, rest, v)
	}
	if v.absent != nil && len(present) > 0 {
		statement, present = jen.If(allHold(present)).Block(statement).Else().Block(v.absent), nil
	}
	if all := slices.Concat(conditions, present, more); len(all) > 0 {
		return jen.If(allHold(all)).Block(statement)
	}
	return statement
}

func (f *file) loop(container operand, steps []plan.Step, v visitor) jen.Code {
	step, item := steps[0], variable(f.names.loopVariable(steps[0].Var))
	if item.name == container.name {
		item = variable("item")
	}
	if item.name == v.outer {
		item = variable("inner" + exported(item.name))
	}
	var conditions []term
	switch step.Kind {
	case plan.StepKeys:
		return jen.For(jen.Id("key").Op(":=").Range().Add(container.value())).Block(f.walk(variable("key"), nil, nil, v))
	case plan.StepPrefix:
		conditions = []term{boolean(f.qualified("strings", "HasPrefix").Call(jen.String().Call(jen.Id("key")), jen.Lit(step.Name)))}
	case plan.StepSelect:
		conditions, steps = f.testTerms(item, *step.Match), slices.Clone(steps)
		// The selector has checked the pointers on its own way.
		for i, own := range step.Match.Steps {
			if i+1 == len(steps) || steps[i+1] != own {
				break
			}
			steps[i+1].Known = true
		}
	}
	body := f.walk(item, steps[1:], conditions, v)
	variables := []jen.Code{jen.Id("_")}
	if step.Kind == plan.StepPrefix {
		variables[0] = jen.Id("key")
	}
	if *item.used {
		variables = append(variables, item.value())
	} else if step.Kind != plan.StepPrefix {
		return jen.For(jen.Range().Add(container.value())).Block(body)
	}
	return jen.For(jen.List(variables...).Op(":=").Range().Add(container.value())).Block(body)
}

// testBody returns the body of a function that asks a test of o.
func (f *file) testBody(o operand, test plan.Test) []jen.Code {
	if !slices.ContainsFunc(test.Steps, func(step plan.Step) bool { return step.Kind > plan.StepKey }) {
		if test.Negated {
			return []jen.Code{jen.Return(anyFails(f.testTerms(o, test)))}
		}
		return []jen.Code{jen.Return(allHold(f.testTerms(o, test)))}
	}
	found := visitor{zeroIsAbsent: failsOnZero(test), visit: func(value operand) (jen.Code, []term) {
		return jen.Return(jen.Lit(!test.Negated)), f.check(value, test)
	}}
	return []jen.Code{f.walk(o, test.Steps, nil, found), jen.Return(jen.Lit(test.Negated))}
}

// testTerms returns the conditions for the one value of a test to exist and pass, before any negation.
func (f *file) testTerms(o operand, test plan.Test) []term {
	o, present, _ := f.followLoosely(o, test.Steps, failsOnZero(test))
	return append(present, f.check(o, test)...)
}

func failsOnZero(test plan.Test) bool {
	if test.Check == plan.CheckEquals {
		return test.Scalar.IsString() && !slices.Contains(test.Values, "")
	}
	return test.Check != plan.CheckPresent
}

func (f *file) check(o operand, test plan.Test) []term {
	switch test.Check {
	case plan.CheckPresent:
		return nil
	case plan.CheckEquals:
		if test.Scalar.IsBool() && len(test.Values) == 2 {
			return nil
		}
		alternatives := make([]term, len(test.Values))
		for i, value := range test.Values {
			alternatives[i] = f.equals(o, test.Scalar, value)
		}
		return []term{anyOf(alternatives)}
	case plan.CheckTrue:
		return []term{f.equals(o, test.Scalar, "true")}
	case plan.CheckNotEmptyString:
		return []term{comparison(o.value(), "!=", "==", jen.Lit(""))}
	case plan.CheckNotZeroNumber:
		return []term{comparison(o.value(), "!=", "==", jen.Lit(0))}
	case plan.CheckNotZeroIntOrString:
		return []term{anyOf([]term{comparison(o.field("IntVal").value(), "!=", "==", jen.Lit(0)), comparison(o.field("StrVal").value(), "!=", "==", jen.Lit(""))})}
	case plan.CheckHasItems:
		return []term{comparison(jen.Len(o.value()), ">", "==", jen.Lit(0))}
	case plan.CheckNotIsZero:
		return []term{boolean(f.method(o, "IsZero")).not()}
	default:
		return []term{boolean(f.runtime("match.IsEmpty").Call(f.address(o))).not()}
	}
}

func (f *file) equals(o operand, scalar plan.Scalar, value string) term {
	switch scalar {
	case plan.Bool, plan.DefinedBool:
		holds := boolean(boolOf(o, scalar))
		if value == "false" {
			return holds.not()
		}
		return holds
	case plan.String, plan.DefinedString:
		return comparison(o.value(), "==", "!=", jen.Lit(value))
	case plan.Bytes, plan.IntOrString:
		return comparison(f.text(o, scalar), "==", "!=", jen.Lit(value))
	case plan.Quantity:
		return boolean(f.runtime("quantity.Equal").Call(o.value(), f.qualified(resourcePackage, "MustParse").Call(jen.Lit(value))))
	case plan.Duration:
		return comparison(o.field("Duration").value(), "==", "!=", f.duration(value))
	default:
		return comparison(o.value(), "==", "!=", numberLiteral(value))
	}
}

func boolOf(o operand, scalar plan.Scalar) jen.Code {
	if scalar == plan.DefinedBool {
		return jen.Bool().Call(o.value())
	}
	return o.value()
}

// duration spells nanoseconds in the largest unit that fits.
func (f *file) duration(nanoseconds string) jen.Code {
	count, _ := strconv.ParseInt(nanoseconds, 10, 64) // The plan holds a canonical number.
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second}, {"Millisecond", time.Millisecond}} {
		if count != 0 && count%int64(unit.size) == 0 {
			return numberLiteral(strconv.FormatInt(count/int64(unit.size), 10)).Op("*").Add(f.qualified("time", unit.name))
		}
	}
	return numberLiteral(nanoseconds)
}

// text returns a scalar as a string.
func (f *file) text(o operand, scalar plan.Scalar) jen.Code {
	switch scalar {
	case plan.String:
		return o.value()
	case plan.Bool, plan.DefinedBool:
		return f.qualified("strconv", "FormatBool").Call(boolOf(o, scalar))
	case plan.Int:
		return f.qualified("strconv", "FormatInt").Call(jen.Int64().Call(o.value()), jen.Lit(10))
	case plan.Uint:
		return f.qualified("strconv", "FormatUint").Call(jen.Uint64().Call(o.value()), jen.Lit(10))
	case plan.Float32:
		return f.qualified("strconv", "FormatFloat").Call(jen.Float64().Call(o.value()), jen.LitRune('f'), jen.Lit(-1), jen.Lit(32))
	case plan.Float64:
		return f.qualified("strconv", "FormatFloat").Call(jen.Float64().Call(o.value()), jen.LitRune('f'), jen.Lit(-1), jen.Lit(64))
	case plan.IntOrString:
		return f.method(o, "String")
	default:
		return jen.String().Call(o.value())
	}
}
