package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// operand is an expression for a value. It counts dereferences separately, so that the code has no *& or needless (*p).
type operand struct {
	code   jen.Code
	derefs int
	// name is set if code is just a variable.
	name string
	// inMap is set for a value that has no address.
	inMap bool
	// used is set when the variable that the expression starts with is rendered.
	used *bool
}

func variable(name string) operand {
	return operand{code: jen.Id(name), name: name, used: new(bool)}
}

// pointee returns the value that a pointer variable points at.
func pointee(name string) operand {
	return variable(name).deref()
}

func (o operand) deref() operand {
	o.derefs, o.inMap = o.derefs+1, false
	return o
}

// withStars returns code behind count dereferences.
func withStars(count int, code jen.Code) *jen.Statement {
	stars := new(jen.Statement)
	for range count {
		stars.Op("*")
	}
	return stars.Add(code)
}

// primary returns the expression as the left side of a selector or an index.
// implicit is the number of pointers that Go itself follows there.
func (o operand) primary(implicit int) *jen.Statement {
	if o.derefs <= implicit {
		return jen.Add(o.code)
	}
	return jen.Parens(withStars(o.derefs-implicit, o.code))
}

func (o operand) field(name string) operand {
	return operand{code: o.primary(1).Dot(name), inMap: o.inMap, used: o.used}
}

// item returns o[index], or with two indexes a slice of o.
func (o operand) item(index ...jen.Code) operand {
	return operand{code: o.primary(0).Index(index...), used: o.used}
}

func (o operand) entry(key jen.Code) operand {
	entry := o.item(key)
	entry.inMap = true
	return entry
}

// step follows a step that leads to one value at most.
func (o operand) step(step plan.Step) operand {
	switch step.Kind {
	case plan.StepDeref:
		return o.deref()
	case plan.StepKey:
		return o.entry(jen.Lit(step.Name))
	default:
		return o.field(step.Name)
	}
}

func (o operand) value() *jen.Statement {
	*o.used = true
	return withStars(o.derefs, o.code)
}

// aAndB returns the names of the two values that a comparison takes.
func aAndB() *jen.Statement {
	return jen.List(jen.Id("a"), jen.Id("b"))
}

// numberLiteral returns a number that is spelled as Go spells it. jen.Lit would give it a type.
func numberLiteral(digits string) *jen.Statement {
	return jen.Id(digits)
}

func (f *file) address(o operand) *jen.Statement {
	switch {
	case o.derefs > 0:
		o.derefs--
		return o.value()
	case o.inMap:
		return f.runtime("match.AddressOf").Call(o.value())
	default:
		return jen.Op("&").Add(o.value())
	}
}

// method returns a call of a method that may have a pointer receiver.
func (f *file) method(o operand, name string, args ...jen.Code) *jen.Statement {
	if o.inMap {
		return f.address(o).Dot(name).Call(args...)
	}
	return o.field(name).value().Call(args...)
}

// term is a condition, and its opposite. Neither needs parentheses next to &&.
type term struct {
	holds, fails jen.Code
	// bare is holds without the parentheses that it needs next to others.
	bare jen.Code
	// isOperand says that holds needs no parentheses next to == either.
	isOperand bool
}

func comparison(left jen.Code, op, opposite string, right jen.Code) term {
	return term{holds: jen.Add(left).Op(op).Add(right), fails: jen.Add(left).Op(opposite).Add(right)}
}

func boolean(code jen.Code) term {
	return term{holds: code, fails: jen.Op("!").Add(code), isOperand: true}
}

func (t term) not() term {
	return term{holds: t.fails, fails: t.holds}
}

func joined(op string, parts []jen.Code) *jen.Statement {
	all := jen.Add(parts[0])
	for _, part := range parts[1:] {
		all.Op(op).Add(part)
	}
	return all
}

// allHold returns the condition that every term holds.
func allHold(terms []term) jen.Code {
	if len(terms) == 0 {
		return jen.True()
	}
	if len(terms) == 1 && terms[0].bare != nil {
		return terms[0].bare
	}
	var parts []jen.Code
	for _, t := range terms {
		parts = append(parts, t.holds)
	}
	return joined("&&", parts)
}

// asOperand is allHold for one side of ==.
func asOperand(terms []term) *jen.Statement {
	if len(terms) == 1 && terms[0].isOperand {
		return jen.Add(terms[0].holds)
	}
	return jen.Parens(allHold(terms))
}

// anyFails is the opposite of allHold.
func anyFails(terms []term) jen.Code {
	if len(terms) == 0 {
		return jen.False()
	}
	var parts []jen.Code
	for _, t := range terms {
		parts = append(parts, t.fails)
	}
	return joined("||", parts)
}

// anyOf returns the term that one of several holds.
func anyOf(terms []term) term {
	if len(terms) == 1 {
		return terms[0]
	}
	opposites := make([]term, len(terms))
	for i, t := range terms {
		opposites[i] = t.not()
	}
	return term{holds: jen.Parens(anyFails(opposites)), fails: allHold(opposites), bare: anyFails(opposites)}
}

// follow takes the steps that lead to one value at most. It returns that value, the conditions for it to exist, and the other steps.
func (f *file) follow(o operand, steps []plan.Step) (_ operand, present []term, rest []plan.Step) {
	for i, step := range steps {
		switch {
		case step.Kind > plan.StepKey:
			return o, present, steps[i:]
		case step.Known:
		case step.Kind == plan.StepDeref:
			present = append(present, comparison(o.value(), "!=", "==", jen.Nil()))
		case step.Kind == plan.StepKey:
			present = append(present, boolean(f.runtime("equal.HasKey").Call(o.value(), jen.Lit(step.Name))))
		}
		o = o.step(step)
	}
	return o, present, nil
}
