package analyze

import (
	"go/token"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// refSite plans how to read a target's name from the place that a +kube:ref is about.
func (a *analyzer) refSite(s *subject, target *kind, at site) plan.RefSite {
	route := intoReference(at.route)
	t, pos := route.End(), at.marker.At("path", 0, 0)
	planned := plan.RefSite{Path: route.String(), Steps: route.Steps()}
	text := func(names ...string) *plan.Text {
		member := refMember(t, names...)
		if member == nil {
			return nil
		}
		found, ok := refText(member)
		if !ok {
			a.errorf(pos, "%s has type %s, and in a reference it must be a string or a pointer to one, and not behind an embedded pointer; change the field, or embed its struct by value", route.Then(member...), member.End())
		}
		return &found
	}

	if t.IsString() {
		planned.Name.Defined = t.Scalar == plan.DefinedString
	} else if name := text("name"); name != nil {
		planned.Name = *name
	} else {
		a.errorf(pos, "%s has type %s, which is no reference: that is a string, or a struct with a name field; point the marker at the field that holds the name", route, t)
		return planned
	}
	if target.Namespaced {
		if planned.Namespace = text("namespace"); planned.Namespace == nil && !s.kind.Namespaced {
			a.errorf(pos, "%s is cluster-scoped, so %s must say which namespace the %s is in; use a struct with name and namespace, or if only another type needs this reference, mark that type with path= instead", s.kind.Name, route, target.Name)
		} else if t.IsString() {
			a.warnOfUnreadNamespace(route, pos)
		}
	}
	if kindText := text("kind"); kindText != nil {
		planned.Filters = append(planned.Filters, refFilter(*kindText, target.Name))
		if member := route.Then(refMember(t, "kind")...).Dereferenced(); member.End().IsString() {
			if _, err := member.Literal(target.Name); err != nil {
				a.warnf(at.marker.At("type", 0, 0), "%s %v", member, err)
			}
		}
	}
	groupText, apiVersion := text("group", "apiGroup"), text("apiVersion")
	if groupText != nil {
		planned.Filters = append(planned.Filters, refFilter(*groupText, target.Group))
	} else if apiVersion != nil {
		planned.Filters = append(planned.Filters, plan.RefFilter{Text: *apiVersion, Accepted: []string{target.Group}, IsAPIVersion: true})
	}
	if groupText != nil || apiVersion != nil {
		a.needGroup(target.Kind, at.marker.At("type", 0, 0))
	}
	return planned
}

// intoReference goes on through any pointers, lists and maps at a route's end.
func intoReference(route apitype.Route) apitype.Route {
	route = route.Dereferenced()
	for t := route.End(); (t.Kind == apitype.List || t.Kind == apitype.Map) && !t.ContainsItself(); t = route.End() {
		route = route.Then(apitype.EachHop(t)).Dereferenced()
	}
	return route
}

// refMember returns the field that has the first of some names, or nil. Case
// counts only between two that match, as a struct may have no JSON tags.
func refMember(t *apitype.Type, names ...string) apitype.Route {
	for _, name := range names {
		if member := t.Member(name); member != nil {
			return member
		}
		for _, member := range t.Members() {
			if strings.EqualFold(member.Name, name) {
				return member.Route
			}
		}
	}
	return nil
}

// warnOfUnreadNamespace warns of a name that has its namespace in the field beside it.
func (a *analyzer) warnOfUnreadNamespace(route apitype.Route, pos token.Pos) {
	field := route.LastField()
	holder, rest := route.CutAtField(field)
	if route.InMetadata() {
		return
	}
	around := rest[0].From
	// The namespace may belong to a struct that this one is inline in.
	for len(holder) > 1 && holder[len(holder)-1].Field != nil && holder[len(holder)-1].Field.Inline {
		around, holder = holder[len(holder)-1].From, holder[:len(holder)-1]
	}
	stem := strings.TrimSuffix(strings.ToLower(field.JSONName), "name")
	namespace := refMember(around, stem+"namespace")
	// Directly in a spec, a plain namespace is more often where the operator is to put things.
	if namespace == nil && len(holder) > 0 && holder.String() != "spec" {
		namespace = refMember(around, "namespace")
	}
	switch {
	case namespace == nil:
	case stem == "" && len(holder) > 0:
		a.warnf(pos, "%s is looked up in the referrer's namespace, and %s is not read; to use both, point the marker at %s", route, holder.Then(namespace...), holder)
	default:
		a.warnf(pos, "%s is looked up in the referrer's namespace, and %s is not read; to follow it, put name and namespace in a struct, or use +kube:index and a handler of your own", route, holder.Then(namespace...))
	}
}

func refText(member apitype.Route) (_ plan.Text, ok bool) {
	value := member.Dereferenced()
	text := plan.Text{Steps: member.Steps(), Optional: len(value) > len(member), Defined: value.End().Scalar == plan.DefinedString}
	text.Default, text.HasDefault = apitype.Tag(slices.Concat(member.LastField().Tags, value.End().Tags), "kubebuilder:default")
	return text, value.End().IsString() && len(value) <= len(member)+1 && !member.CanBeAbsent()
}

// refFilter accepts want, and an empty value unless its default is something else.
func refFilter(text plan.Text, want string) plan.RefFilter {
	filter := plan.RefFilter{Text: text, Accepted: []string{want}}
	switch {
	case want == "":
		// The core group is the empty one, and some APIs also let it be spelled out.
		filter.Accepted = append(filter.Accepted, "core")
	case !text.HasDefault || text.Default == want:
		filter.Accepted = append(filter.Accepted, "")
	}
	return filter
}
