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
	text, pos := argsOf(marker).NamespacePath, marker.At("namespacePath", 0, 0)
	if text == "" {
		return nil
	}
	if !target.Namespaced {
		p.refuseNamespace(marker, "namespacePath", target)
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

// refuseNamespace reports an argument that is about the namespace of a target which has none.
func (p Planner) refuseNamespace(marker *load.Marker, arg string, target *kind.Kind) {
	p.Log.ClusterScoped(marker, arg, target.Name, "it is in no namespace")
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

// maySplit reports whether a marker's strings may be written namespace/name. A cluster-scoped subject has no namespace to stay in.
func maySplit(s *subject.Subject, at subject.Site) bool {
	args := argsOf(at.Marker)
	return !args.FixedNamespace && (args.CrossNamespace || !s.Kind.Namespaced)
}

// planFixedNamespace plans the fixedNamespace= of the markers of one reference, of which marker is the first.
func (p Planner) planFixedNamespace(reference *plan.Reference, marker *load.Marker, target *kind.Kind) {
	if !argsOf(marker).FixedNamespace {
		return
	}
	if !target.Namespaced {
		p.refuseNamespace(marker, "fixedNamespace", target)
	}
	reference.Flags = append(reference.Flags, plan.Flag{
		Field: "fixedNamespace", Words: "Each " + target.Name + " is in the namespace that is passed to InNamespace. Without that call, setting up the watch fails.",
	})
}

// checkCrossNamespace reports a crossNamespace=true that changes nothing. splits says that the marker found a string to split.
func (p Planner) checkCrossNamespace(s *subject.Subject, target *kind.Kind, marker *load.Marker, path string, splits bool) {
	switch {
	case !target.Namespaced:
		p.refuseNamespace(marker, "crossNamespace", target)
	case !s.Kind.Namespaced:
		p.Log.ClusterScoped(marker, "crossNamespace", s.Kind.Name, "its references can name any namespace already")
	case !splits:
		p.Log.Warnf(marker.At("crossNamespace", 0, 0), "crossNamespace is for a string that is written namespace/name, which %s cannot be, so it has no effect; remove it", path)
	}
}

// canHoldSlash reports whether the API server allows a / in the string at a route from an object.
func canHoldSlash(route apitype.Route) bool {
	return !route.InMetadata() || strings.HasPrefix(route.String(), "metadata.annotations")
}
