package ref

import (
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// This file finds the references that read something other than their writer means.

// warnOfSelector warns of a reference whose strings are labels, and not names.
// One key of a plain map is left alone, as nodeSelector["kubernetes.io/hostname"] does name a Node.
func (p Planner) warnOfSelector(route apitype.Route, pos token.Pos) {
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
	p.Log.Warnf(pos, "%s looks like a label selector, and +kube:ref takes the strings in it for names of objects; for the objects that it matches, use +kube:selects on %[1]s", selector)
}

// checkNamespaceless reports what is wrong with a reference to a namespaced kind that does not say the namespace.
func (p Planner) checkNamespaceless(s *subject.Subject, target *kind.Kind, route apitype.Route, marker *load.Marker) {
	pos := marker.At("path", 0, 0)
	namespace, advice := namespaceBeside(route, target)
	switch splits := route.End().IsString() && canHoldSlash(route); {
	case !s.Kind.Namespaced && splits && namespace == nil:
		// Annotations such as cert-manager's inject-ca-from have this form, and cannot declare it.
		if !route.InMetadata() && !patternHasSlash(route) {
			p.Log.Warnf(pos, "%s is cluster-scoped, so %s names a %s only if it is written namespace/name; add namespacePath= with the field that holds the namespace, "+
				"or require that form with a +kubebuilder:validation:Pattern that has a /, or for a %[3]s in the operator's own namespace add fixedNamespace=true", s.Kind.Name, route, target.Name)
		}
	case !s.Kind.Namespaced:
		if namespace == nil {
			advice = "add namespacePath= with the field that holds it"
		}
		advice += ", or add fixedNamespace=true for one that is known at run time, or return it from a func="
		if marker.Place == markers.OnField {
			advice += ", or if only another type needs this reference, mark that type with path= instead"
		}
		p.Log.Errorf(pos, "%s is cluster-scoped, so %s must say which namespace the %s is in; %s", s.Kind.Name, route, target.Name, advice)
	case namespace != nil:
		p.Log.Warnf(pos, "%s is looked up in the referrer's namespace, and %s is not read; %s", route, namespace, advice)
	}
}

func patternHasSlash(route apitype.Route) bool {
	return slices.ContainsFunc(slices.Concat(route.LastField().Tags, route.End().Tags), func(tag string) bool {
		return strings.HasPrefix(tag, "+kubebuilder:validation:") && strings.Contains(tag, "Pattern") && strings.Contains(tag, "/")
	})
}

// adviceOnNameless says what to write for a reference that ends at a type without a name.
func adviceOnNameless(t *apitype.Type, target *kind.Kind) string {
	switch {
	case t.IsMeta("LabelSelector"):
		return "for the objects that a selector matches, use +kube:selects"
	case slices.ContainsFunc(t.Reachable(), (*apitype.Type).IsPodCompound):
		return noneInPodPart(target)
	default:
		return "point the marker at the field that holds the name"
	}
}

// warnOfPodPartName warns of a reference that takes the name of a container or a volume for the target's.
func (p Planner) warnOfPodPartName(target *kind.Kind, route, name apitype.Route, pos token.Pos) {
	if name != nil && name[len(name)-1].From != nil && name[len(name)-1].From.IsPodCompound() {
		p.Log.Warnf(pos, "%s is the name of a part of a Pod, and is taken for the name of a %s; %s", route.Then(name...), target.Name, noneInPodPart(target))
	}
}

func noneInPodPart(target *kind.Kind) string {
	if podsCanName(target) {
		return "this part of a Pod names no " + target.Name + ", so point the marker at a part that does, or at the field that holds the name"
	}
	return "a Pod's parts are searched only for a Secret, ConfigMap, PersistentVolumeClaim or ServiceAccount, so point the marker at the field that holds the name"
}

// namespaceBeside returns the field that seems to hold a reference's namespace, or nil, and how to have it read.
func namespaceBeside(route apitype.Route, target *kind.Kind) (_ apitype.Route, advice string) {
	if route.InMetadata() {
		return nil, ""
	}
	// A Pod finds what it names in its own namespace, so there a field that says where things go does count.
	if isPodShaped(route.End(), target) {
		for _, name := range []string{"namespace", "targetNamespace"} {
			if near, _ := memberNear(route, name); near != nil && near.Dereferenced().End().IsString() {
				return near, "to read it, add namespacePath=" + name
			}
		}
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
			return outer.Then(sibling...), "to read it, add namespacePath=" + outer.Then(sibling...).String()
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
func namespaceOf(name string, around *apitype.Type, target *kind.Kind) apitype.Route {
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
