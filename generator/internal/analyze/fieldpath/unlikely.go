package fieldpath

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// warnOfUnlikelyPath warns of a path that fits the types, and yet leads nowhere in a real object.
func (r *Resolver) warnOfUnlikelyPath(k *kind.Kind, route apitype.Route, at token.Pos) {
	if route.String() == "metadata.namespace" && !k.Namespaced && !k.IsStruct {
		r.log.Warnf(at, "%s is cluster-scoped, so metadata.namespace is always empty; remove this path", k.Name)
	}
	for i, hop := range route {
		key, in := hop.Key, route[:i].String()
		if in == "metadata.annotations" {
			key = strings.ToLower(key) // As the API server does.
		} else if in != "metadata.labels" {
			continue
		}
		if hop.Kind == plan.StepKey && validation.IsQualifiedName(key) != nil {
			r.log.Warnf(at, "the API server accepts no key %q in %s, so it is always absent; a key is like example.com/name, with at most 63 letters, digits, - _ and . in the name", hop.Key, in)
		}
	}
}

// warnOfTestedSelector warns of a test such as list[name=a].name==b.
func (r *Resolver) warnOfTestedSelector(test markers.Test, route apitype.Route, values []string, at token.Pos) {
	for i, hop := range route {
		// A quantity has many spellings.
		if hop.Match == nil || hop.Match.Scalar == plan.Quantity || !selectedField(route[:i+1]).Same(route) || slices.Contains(values, hop.Key) {
			continue
		}
		r.log.Warnf(at, "%s selects the items whose %s is %s, so this test is always %t; test another field of them, or write %s[*].%[2]s",
			route[:i+1], hop.MatchField, markers.Value{Text: hop.Written().Value}, test.Negated, route[:i])
	}
}

// selectedField returns the route to the field that the selector at a route's end looks at.
func selectedField(route apitype.Route) apitype.Route {
	item := route.Dereferenced()
	return item.Then(item.End().Member(route[len(route)-1].MatchField)...).Dereferenced()
}

// unlikelyText returns why no real object is likely to have a string at a route, or "".
func (r *Resolver) unlikelyText(in argument, route apitype.Route, value string) string {
	path := route.String()
	isLabel := strings.HasPrefix(path, "metadata.labels[")
	// Elsewhere a star can be ordinary text, as in the host *.example.com, the path /api/* or the verb *.
	isPattern := strings.Contains(value, "*") && (isLabel || path == "metadata.name" || path == "metadata.generateName" || path == "metadata.namespace") ||
		strings.HasSuffix(value, "-*")
	switch {
	case isPattern:
		return fmt.Sprintf("%q is compared as text, and * is no wildcard in a value; list the values as a|b, or test them in Go with Where", value)
	case path == "metadata.namespace" && validation.IsDNS1123Label(value) != nil:
		return fmt.Sprintf("no namespace can be named %q, so this never matches; a namespace has at most 63 lower-case letters, digits and dashes", value)
	case isLabel && validation.IsValidLabelValue(value) != nil:
		return fmt.Sprintf("no label can have the value %q, so this never matches; a value has at most 63 letters, digits, - _ and .", value)
	}
	return r.noneOfConstants(in, route.End(), value)
}

// noneOfConstants holds a value against the constants of its type. A mismatch is
// no error, because a newer API server may know more of them.
func (r *Resolver) noneOfConstants(in argument, t *apitype.Type, value string) string {
	named, isNamed := t.Go.(*types.Named)
	if !isNamed {
		return ""
	}
	constants, complete := r.universe.StringConstantsOf(named.Obj())
	if len(constants) == 0 || slices.Contains(constants, value) {
		return ""
	}
	if pkg := named.Obj().Pkg().Path(); complete && token.IsExported(value) && r.universe.IsConstant(pkg, value) {
		return comparedAsText(value, in.spellConstant(pkg, value))
	}
	_, isEnum := apitype.Tag(t.Tags, "enum")
	if isEnum && complete || slices.ContainsFunc(constants, func(constant string) bool { return strings.EqualFold(constant, value) }) {
		return fmt.Sprintf("%q is none of the constants of %s, so it is unlikely ever to match; %s", value, t, markers.Suggest(value, constants))
	}
	return ""
}
