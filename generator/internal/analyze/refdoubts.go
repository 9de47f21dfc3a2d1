package analyze

import (
	"go/token"
	"regexp"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// This file finds the references that read something other than their writer means.

// warnOfSelector warns of a reference whose strings are labels, and not names.
// One key of a plain map is left alone, as nodeSelector["kubernetes.io/hostname"] does name a Node.
func (a *analyzer) warnOfSelector(route apitype.Route, pos token.Pos) {
	selector, rest := route.Cut(func(hop apitype.Hop) bool { return hop.From.IsMeta("LabelSelector") })
	if rest == nil {
		values := len(route) - 1
		for route[values].Kind == plan.StepDeref {
			values--
		}
		name := strings.ToLower(route.LastField().JSONName)
		isSelector := strings.HasSuffix(name, "selector") || strings.HasSuffix(name, "selectors") || strings.HasSuffix(name, "labels") && !route.InMetadata()
		if hop := route[values]; hop.From.Kind != apitype.Map || hop.Kind != plan.StepEach || !isSelector {
			return
		}
		selector = route[:values]
	}
	a.warnf(pos, "%s looks like a label selector, and +kube:ref takes the strings in it for names of objects; for the objects that it matches, use +kube:selects on %[1]s", selector)
}

// checkNamespaceless reports what is wrong with a reference to a namespaced kind that does not say the namespace.
func (a *analyzer) checkNamespaceless(s *subject, target *kind, route apitype.Route, pos token.Pos) {
	namespace, advice := namespaceBeside(route, target)
	switch {
	case !s.kind.Namespaced:
		if namespace == nil {
			advice = "use a struct with name and namespace, or add namespacePath= with the field that holds it"
		}
		a.errorf(pos, "%s is cluster-scoped, so %s must say which namespace the %s is in; %s, or if only another type needs this reference, mark that type with path= instead", s.kind.Name, route, target.Name, advice)
	case namespace != nil:
		a.warnf(pos, "%s is looked up in the referrer's namespace, and %s is not read; %s", route, namespace, advice)
	}
}

// namespaceBeside returns the field that seems to hold a reference's namespace, or nil, and how to have it read.
func namespaceBeside(route apitype.Route, target *kind) (_ apitype.Route, advice string) {
	if route.InMetadata() {
		return nil, ""
	}
	name := route.LastField().JSONName
	holder, around := holderOf(route)
	sibling := namespaceOf(name, around, target)
	// Directly in a spec, a plain namespace is more often where the operator is to put things.
	if sibling == nil && route.End().IsString() && len(holder) > 0 && holder.String() != "spec" {
		sibling = refMember(around, "namespace")
	}
	isName := strings.EqualFold(name, "name") && len(holder) > 0
	switch {
	case sibling != nil && isName:
		return holder.Then(sibling...), "to use both, point the marker at " + holder.String()
	case sibling != nil:
		return holder.Then(sibling...), "to read it, add namespacePath=" + sibling.String()
	case isName:
		// The path is like tokenRef.name, and tokenNamespace may stand beside tokenRef.
		outer, around := holderOf(holder)
		if sibling := namespaceOf(holder.LastField().JSONName, around, target); sibling != nil {
			return outer.Then(sibling...), "to read it, point the marker at " + holder.String() + " and add namespacePath=" + sibling.String()
		}
	}
	return nil, ""
}

// holderOf returns the route to the struct whose JSON form has a route's last field, and that struct.
func holderOf(route apitype.Route) (apitype.Route, *apitype.Type) {
	at := len(route) - 1
	for route[at].Field == nil {
		at--
	}
	for {
		before := at - 1
		if before > 0 && route[before].Kind == plan.StepDeref {
			before--
		}
		if before < 0 || route[before].Field == nil || !route[before].Field.Inline {
			return route[:at], route[at].From
		}
		at = before
	}
}

// referenceWords matches what a reference's field adds to the word that it shares with its namespace's.
var referenceWords = regexp.MustCompile(`^([-_]|names?|refs?|references?|key|s)*$`)

// namespaceOf returns the string such as tokenNamespace that belongs to a field such as tokenRef or tokenSecretName, or nil.
func namespaceOf(name string, around *apitype.Type, target *kind) apitype.Route {
	name = strings.ToLower(name)
	var best apitype.Member
	for _, member := range around.Members() {
		stem, isNamespace := strings.CutSuffix(strings.ToLower(member.Name), "namespace")
		stem = strings.TrimRight(stem, "-_")
		rest, sharesStem := strings.CutPrefix(name, stem)
		if !isNamespace || !sharesStem || stem == "" && name != "name" || !member.Route.Dereferenced().End().IsString() {
			continue
		}
		if referenceWords.MatchString(strings.Replace(rest, strings.ToLower(target.Name), "", 1)) && len(member.Name) > len(best.Name) {
			best = member
		}
	}
	return best.Route
}
