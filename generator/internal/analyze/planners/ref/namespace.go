package ref

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// namespaceRoute resolves the namespacePath of the reference at ref, which is nil
// for a function. It returns nil if there is none, or after reporting why it cannot.
func (p Planner) namespaceRoute(s *subject.Subject, target *kind.Kind, marker *load.Marker, ref apitype.Route) apitype.Route {
	text, pos := marker.Args.(markers.Ref).NamespacePath, marker.At("namespacePath", 0, 0)
	if text == "" {
		return nil
	}
	if !target.Namespaced {
		p.Log.Errorf(pos, "%s is cluster-scoped, so it is in no namespace; remove namespacePath", target.Name)
		return nil
	}
	var route apitype.Route
	if path, err := markers.ParsePath(text); err == nil && len(path) == 1 && !strings.HasPrefix(text, ".") && ref != nil {
		var names []string
		if route, names = memberNear(ref, text); route == nil && s.Kind.Object.Member(text) == nil {
			p.Log.Errorf(pos, "namespacePath is a sibling's JSON name or a path from %s, and there is no field %q beside %s; %s", s.Name, text, ref, markers.Suggest(text, names))
			return nil
		}
	}
	if route == nil {
		if route = p.Paths.Route(s.Kind, marker, "namespacePath", 0, text); route == nil {
			return nil
		}
	}
	if !route.Dereferenced().End().IsString() {
		p.Log.Errorf(pos, "%s has type %s, and a namespace is a string or a pointer to one; point namespacePath at such a field", route, route.End())
		return nil
	}
	if ref != nil && route.Dereferenced().Covers(ref) {
		p.Log.Errorf(pos, "%s is the reference itself; point namespacePath at the field that holds its namespace", route)
		return nil
	}
	return route
}

// memberNear returns the route to the field of some name beside a reference, or else
// in it. If there is none, it returns the names of the strings in those places.
func memberNear(ref apitype.Route, name string) (_ apitype.Route, others []string) {
	holder, around := holderOf(ref)
	for _, place := range []struct {
		route apitype.Route
		t     *apitype.Type
	}{{holder, around}, {ref, ref.End()}} {
		if member := place.t.Member(name); member != nil {
			return place.route.Then(member...), nil
		}
		for _, member := range place.t.Members() {
			if value := place.route.Then(member.Route...).Dereferenced(); value.End().IsString() && !value.Same(ref) {
				others = append(others, member.Name)
			}
		}
	}
	return nil, others
}

// outerText plans how to read a namespace while visiting a reference. In a list
// that both routes pass, each item's reference goes with that item's namespace.
func (p Planner) outerText(marker *load.Marker, ref, namespace apitype.Route) *plan.OuterText {
	rest, after := slices.Clone(namespace), 0
	for i := 0; i < min(len(ref), len(rest)) && rest[i].Covers(ref[i]); i++ {
		rest[i] = ref[i]
		if rest[i].Known = true; !ref[i].IsSingle() {
			after = i + 1
		}
	}
	if rest = rest[after:]; !rest.IsSingle() {
		p.Log.Errorf(marker.At("namespacePath", 0, 0), "%s can hold several namespaces for one reference; name a single field, or one in the same list item as the reference, or return the names from a func=", namespace)
		return nil
	}
	if last := len(rest) - 1; rest[last].Kind == plan.StepKey {
		rest[last].Known = true // A missing key reads as an empty namespace.
	}
	return &plan.OuterText{Path: namespace.String(), After: after, Text: refText(rest, false)}
}
