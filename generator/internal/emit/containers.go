package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func (f *file) equalLists(c plan.List, a, b operand) jen.Code {
	if c.IsArray {
		if c.Elem == plan.Identical && c.Filter == nil && c.Unordered == nil {
			return f.equal(plan.Identical, a, b)
		}
		a, b = f.sliced(a), f.sliced(b)
	}
	args := []jen.Code{a.value(), b.value()}
	switch {
	case c.Elem == plan.Identical && c.Filter == nil && c.Unordered == nil:
		return f.qualified("slices", "Equal").Call(args...)
	case c.Elem == plan.Identical && c.Filter == nil:
		return f.runtime("match.Multiset").Call(args...)
	case c.Type == nil:
		items := f.rebind(c.Elem, f.address(a.item(jen.Id("i"))), f.address(b.item(jen.Id("i"))), pointee)
		return f.runtime("match.ByPosition").Call(jen.Len(a.value()), jen.Len(b.value()), f.literal(jen.Id("i").Int(), jen.Bool(), items))
	}

	name := "equal.List"
	if c.Filter != nil {
		name, args = "match.Selected", append(args, f.filter(c))
	}
	if c.Unordered != nil {
		name = "match.Unordered"
		if c.Filter != nil {
			name = "match.UnorderedSelected"
		}
		if c.Unordered.Keys != nil {
			args = append(args, f.runtime("match.HashByKeys").Call(quoted(c.Unordered.Keys)...))
		} else {
			args = append(args, f.runtime("match.HashByContent").Call(quoted(c.Unordered.Skipped)...))
		}
	}
	return f.runtime(name).Call(append(args, f.funcOfPointers(c.Elem, c.Type))...)
}

// sliced returns an array as a slice.
func (f *file) sliced(array operand) operand {
	if array.inMap {
		array.code = f.runtime("match.AddressOf").Call(array.code)
	}
	return array.item(jen.Empty(), jen.Empty())
}

// rebind returns a body that compares two values under the names a and b.
func (f *file) rebind(c plan.Comparison, valueA, valueB jen.Code, as func(string) operand) []jen.Code {
	a, b := as("a"), as("b")
	body := f.body(c, a, b)
	if !*a.used {
		return body
	}
	return append([]jen.Code{aAndB().Op(":=").List(valueA, valueB)}, body...)
}

// filter returns the function that selects a list's items.
func (f *file) filter(c plan.List) jen.Code {
	var all []term
	for _, test := range c.Filter {
		terms := f.testTerms(pointee("item"), test)
		if test.Negated {
			for i := range terms {
				terms[i] = terms[i].not()
			}
			terms = []term{anyOf(terms)}
		}
		all = append(all, terms...)
	}
	return f.literal(jen.Id("item").Add(f.pointerTo(c.Type)), jen.Bool(), []jen.Code{jen.Return(allHold(all))})
}

func (f *file) equalMaps(c plan.Map, a, b operand) jen.Code {
	keys := func() jen.Code {
		return f.runtime("match.KeysLike").Call(quoted(append([]string{c.Prefix + "*"}, c.Except...))...)
	}
	switch everyKey := c.Prefix == "" && c.Except == nil; {
	case everyKey && c.Elem == plan.Identical:
		return f.qualified("maps", "Equal").Call(a.value(), b.value())
	case c.Type == nil && c.Elem != plan.Identical:
		values := f.rebind(c.Elem, a.entry(jen.Id("key")).value(), b.entry(jen.Id("key")).value(), variable)
		return f.runtime("match.ByKey").Call(a.value(), b.value(), keys(), f.literal(jen.Id("key").Add(f.typeCode(c.KeyType)), jen.Bool(), values))
	case everyKey:
		return f.qualified("maps", "EqualFunc").Call(a.value(), b.value(), f.funcOfValues(c.Elem, c.Type))
	default:
		return f.runtime("match.Entries").Call(a.value(), b.value(), keys(), f.funcOfValues(c.Elem, c.Type))
	}
}
