package fieldpath

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Condition is a test, and what is needed to tell whether it contradicts another.
type Condition struct {
	plan.Test
	Route apitype.Route
	pos   token.Pos
}

// Conditions resolves the tests in a marker's argument. It leaves out each that it reports.
func (r *Resolver) Conditions(k *kind.Kind, marker *load.Marker, arg string, texts []string) (all []Condition) {
	for i, text := range texts {
		in := r.argument(k, marker, arg, i, text)
		if test, err := markers.ParseTest(text); err != nil {
			r.log.Errorf(in.pos+token.Pos(err.Offset), "%s", err.Message)
		} else if route := r.resolve(in, test.Path); route != nil {
			if c, ok := r.condition(in, test, route.Dereferenced()); ok {
				all = append(all, c)
			}
		}
	}
	return all
}

// When is Conditions for a when= that stands alone, and also reports the tests that contradict each other.
func (r *Resolver) When(k *kind.Kind, marker *load.Marker, texts []string) []Condition {
	when := r.Conditions(k, marker, "when", texts)
	r.CheckConsistent(when)
	return when
}

func (r *Resolver) condition(in argument, test markers.Test, route apitype.Route) (_ Condition, ok bool) {
	t, at := route.End(), in.pos
	for i, value := range test.Values {
		if test.Values[i], ok = r.valueOf(in, value, t, test.Path.String()); !ok {
			return Condition{}, false
		}
	}
	c := Condition{plan.Test{Text: test.String(), InMetadata: route.InMetadata(), MeetsBulk: route.MeetsBulk(), Steps: route.Steps(), Negated: test.Negated, Scalar: t.Scalar}, route, at}
	ok = true
	var state, otherwise string
	switch test.Op {
	case markers.Present:
		state = "present"
		if !route.CanBeAbsent() {
			r.log.Warnf(at, "%s is always present, since no pointer or key leads to it; remove the ? to test that it is not empty", test.Path)
		}
	case markers.Equals:
		c.Check = plan.CheckEquals
		var spelled []string
		for _, value := range test.Values {
			literal, err := route.Literal(value.Text)
			if err != nil {
				if constant := r.constantIn(in, value.Text); constant != "" && t.Scalar != plan.NotScalar {
					err = fmt.Errorf("%w, or %s for the Go constant", err, constant)
				}
				r.log.Errorf(at+token.Pos(value.Offset), "%s %v", test.Path, err)
				ok = false
			} else if !r.checkValue(in, route, test.Path.String(), value) {
				ok = false
			}
			if !slices.Contains(c.Values, literal) {
				c.Values, spelled = append(c.Values, literal), append(spelled, value.String())
			}
		}
		r.warnOfTestedSelector(test, route, c.Values, at)
		state = strings.Join(spelled, " or ")
	case markers.NonZero:
		switch c.Check = nonZeroCheck(t); c.Check {
		case plan.CheckTrue:
			state = "true"
		case plan.CheckNotZeroNumber, plan.CheckNotZeroIntOrString, plan.CheckNotIsZero:
			state, otherwise = "non-zero", "zero"
		default:
			state, otherwise = "non-empty", "empty"
		}
		if otherwise != "" && route.CanBeAbsent() {
			otherwise += " or absent"
		}
	}
	path := test.Path.String()
	c.Words, c.Opposite = "some "+path+" is "+state, "no "+path+" is "+state
	if route.IsUnique() {
		c.Words, c.Opposite = path+" is "+state, path+" is "+cmp.Or(otherwise, "not "+state)
	}
	if test.Negated {
		c.Words, c.Opposite = c.Opposite, c.Words
	}
	return c, ok
}

func nonZeroCheck(t *apitype.Type) plan.Check {
	switch {
	case t.Scalar.IsBool():
		return plan.CheckTrue
	case t.IsString():
		return plan.CheckNotEmptyString
	case t.Scalar == plan.Int, t.Scalar == plan.Uint, t.Scalar == plan.Float32, t.Scalar == plan.Float64:
		return plan.CheckNotZeroNumber
	case t.Scalar == plan.IntOrString:
		return plan.CheckNotZeroIntOrString
	case t.Kind == apitype.Map, t.Kind == apitype.List && !t.IsArray(), t.Scalar == plan.Bytes:
		return plan.CheckHasItems
	case t.DefinedPointer == nil && (t.Whole == plan.ByQuantity || t.Whole == plan.ByTime || t.Whole == plan.ByMetaTime):
		return plan.CheckNotIsZero
	default:
		return plan.CheckNotEmptyValue
	}
}

// CheckConsistent reports each condition that cannot hold together with an earlier one.
func (r *Resolver) CheckConsistent(all []Condition) {
	for i, c := range all {
		for _, other := range all[:i] {
			if c.Route.Same(other.Route) && (c.excludes(other) || other.excludes(c)) {
				r.log.Errorf(c.pos, "%s contradicts %s, so no object passes both; remove one, or write alternatives as PATH==a|b", c.Text, other.Text)
			}
		}
	}
}

// excludes reports whether other, on the same path, must fail if c holds.
func (c Condition) excludes(other Condition) bool {
	isZero := func(value string) bool {
		return value == "" || !c.Route.End().IsString() && (value == "0" || value == "false")
	}
	inOther := func(value string) bool { return slices.Contains(other.Values, value) }
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(c.Values, func(value string) bool { return !test(value) })
	}
	switch isEquals, single := c.Check == plan.CheckEquals, c.Route.IsUnique(); {
	case c.Negated:
		return false
	case other.Check == plan.CheckPresent:
		return other.Negated
	case !isEquals:
		return other.Negated && other.Check == c.Check
	case other.Check == plan.CheckEquals && other.Negated:
		return all(inOther)
	case c.Scalar == plan.Quantity: // Its values have many spellings.
		return false
	case other.Check == plan.CheckEquals:
		return single && !slices.ContainsFunc(c.Values, inOther)
	case other.Negated:
		return !slices.ContainsFunc(c.Values, isZero)
	default:
		return single && all(isZero)
	}
}

// TestsOf returns conditions as the plan holds them.
func TestsOf(conditions []Condition) (tests []plan.Test) {
	for _, c := range conditions {
		tests = append(tests, c.Test)
	}
	return tests
}
