package analyze

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// warnOfUnlikelyPath warns of a path that fits the types, and yet leads nowhere in a real object.
func (a *analyzer) warnOfUnlikelyPath(k *kind, route apitype.Route, at token.Pos) {
	if route.String() == "metadata.namespace" && !k.Namespaced {
		a.warnf(at, "%s is cluster-scoped, so metadata.namespace is always empty; remove this path", k.Name)
	}
	for i, hop := range route {
		if hop.Match != nil {
			field := route[:i+1].Dereferenced().End().Member(hop.MatchField)
			a.warnOfUnlikelyValue(field.Dereferenced().End(), hop.Key, at)
		}
		key, in := hop.Key, route[:i].String()
		if in == "metadata.annotations" {
			key = strings.ToLower(key) // As the API server does.
		} else if in != "metadata.labels" {
			continue
		}
		if hop.Kind == plan.StepKey && validation.IsQualifiedName(key) != nil {
			a.warnf(at, "the API server accepts no key %q in %s, so it is always absent; a key is like example.com/name, with at most 63 letters, digits, - _ and . in the name", hop.Key, in)
		}
	}
}

// warnOfUnlikelyValue holds a value against the constants of its type. This is
// no error, because a newer API server may know more of them.
func (a *analyzer) warnOfUnlikelyValue(t *apitype.Type, value string, at token.Pos) {
	named, isNamed := t.Go.(*types.Named)
	if !isNamed || !t.IsString() || value == "" {
		return
	}
	constants, complete := a.universe.StringConstantsOf(named.Obj())
	if len(constants) == 0 || slices.Contains(constants, value) {
		return
	}
	_, isEnum := apitype.Tag(t.Tags, "enum")
	if isEnum && complete || slices.ContainsFunc(constants, func(constant string) bool { return strings.EqualFold(constant, value) }) {
		a.warnf(at, "%q is none of the constants of %s, so it is unlikely ever to match; %s", value, t, markers.Suggest(value, constants))
	}
}
