package analyze

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// route resolves a path in a marker's argument. It returns nil after reporting why it cannot.
func (a *analyzer) route(k *kind, marker *load.Marker, arg string, item int, text string) apitype.Route {
	path, err := markers.ParsePath(text)
	if err != nil {
		a.errorf(marker.At(arg, item, err.Offset), "%s", err.Message)
		return nil
	}
	return a.resolve(a.argument(k, marker, arg, item, text), path)
}

// argument is one path or test in a marker, as it is written.
type argument struct {
	kind *kind
	text string
	pos  token.Pos
	// home is the import path of the marker's package.
	home string
}

func (a *analyzer) argument(k *kind, marker *load.Marker, arg string, item int, text string) argument {
	return argument{kind: k, text: text, pos: marker.At(arg, item, 0), home: a.packageOf[marker]}
}

// resolve replaces the constants in path with their values, and follows it from the argument's kind.
func (a *analyzer) resolve(in argument, path markers.Path) apitype.Route {
	k, at := in.kind, in.pos
	if len(path) == 0 {
		a.errorf(at, "* is the whole object, which only fields= takes; name a path such as spec.replicas")
		return nil
	}
	if !a.fillInConstants(in, path) {
		return nil
	}
	route, err := k.object.Resolve(path)
	if err != nil {
		a.errorf(at+token.Pos(err.Offset), "%s", cmp.Or(a.constantAsKey(in, path, err.Offset), err.Message))
		return nil
	}
	if !k.isStruct && isTypeMeta(route) {
		a.errorf(at, "%s is empty in the typed objects of a watch, so it never changes or matches; remove it", path)
		return nil
	}
	if !a.checkSelectors(in, route) {
		return nil
	}
	a.warnOfUnlikelyPath(k, route, at)
	return route
}

// isTypeMeta reports whether a route from an object leads to its apiVersion or kind.
func isTypeMeta(route apitype.Route) bool {
	path := route.String()
	return path == "apiVersion" || path == "kind"
}

// condition is a test, and what is needed to tell whether it contradicts another.
type condition struct {
	plan.Test
	route apitype.Route
	pos   token.Pos
}

func (a *analyzer) conditions(k *kind, marker *load.Marker, arg string, texts []string) (all []condition) {
	for i, text := range texts {
		in := a.argument(k, marker, arg, i, text)
		if test, err := markers.ParseTest(text); err != nil {
			a.errorf(in.pos+token.Pos(err.Offset), "%s", err.Message)
		} else if route := a.resolve(in, test.Path); route != nil {
			if c, ok := a.condition(in, test, route.Dereferenced()); ok {
				all = append(all, c)
			}
		}
	}
	return all
}

func (a *analyzer) condition(in argument, test markers.Test, route apitype.Route) (_ condition, ok bool) {
	t, at := route.End(), in.pos
	for i, value := range test.Values {
		if test.Values[i], ok = a.valueOf(in, value, t, test.Path.String()); !ok {
			return condition{}, false
		}
	}
	c := condition{plan.Test{Text: test.String(), InMetadata: route.InMetadata(), Steps: route.Steps(), Negated: test.Negated, Scalar: t.Scalar}, route, at}
	ok = true
	var state, otherwise string
	switch test.Op {
	case markers.Present:
		state = "present"
		if !route.CanBeAbsent() {
			a.warnf(at, "%s is always present, since no pointer or key leads to it; remove the ? to test that it is not empty", test.Path)
		}
	case markers.Equals:
		c.Check = plan.CheckEquals
		var spelled []string
		for _, value := range test.Values {
			literal, err := route.Literal(value.Text)
			if err != nil {
				if constant := a.constantIn(in, value.Text); constant != "" && t.Scalar != plan.NotScalar {
					err = fmt.Errorf("%w, or %s for the Go constant", err, constant)
				}
				a.errorf(at+token.Pos(value.Offset), "%s %v", test.Path, err)
				ok = false
			} else if !a.checkValue(in, route, test.Path.String(), value) {
				ok = false
			}
			if !slices.Contains(c.Values, literal) {
				c.Values, spelled = append(c.Values, literal), append(spelled, value.String())
			}
		}
		a.warnOfTestedSelector(test, route, c.Values, at)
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

// checkConsistent reports each condition that cannot hold together with an earlier one.
func (a *analyzer) checkConsistent(all []condition) {
	for i, c := range all {
		for _, other := range all[:i] {
			if c.route.Same(other.route) && (c.excludes(other) || other.excludes(c)) {
				a.errorf(c.pos, "%s contradicts %s, so no object passes both; remove one, or write alternatives as PATH==a|b", c.Text, other.Text)
			}
		}
	}
}

// excludes reports whether other, on the same path, must fail if c holds.
func (c condition) excludes(other condition) bool {
	isZero := func(value string) bool {
		return value == "" || !c.route.End().IsString() && (value == "0" || value == "false")
	}
	inOther := func(value string) bool { return slices.Contains(other.Values, value) }
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(c.Values, func(value string) bool { return !test(value) })
	}
	switch isEquals, single := c.Check == plan.CheckEquals, c.route.IsUnique(); {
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

func testsOf(conditions []condition) (tests []plan.Test) {
	for _, c := range conditions {
		tests = append(tests, c.Test)
	}
	return tests
}
