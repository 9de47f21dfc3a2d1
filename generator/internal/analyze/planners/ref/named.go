package ref

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// namedSite plans how to read the string, or the struct with a name, at the end of a route. It sets no steps.
func (p Planner) namedSite(target *kind.Kind, at subject.Site, route apitype.Route) (planned plan.RefSite) {
	t, pos := route.End(), at.Marker.At("path", 0, 0)
	if t.IsString() {
		planned.Name.Defined = t.Scalar == plan.DefinedString
		return planned
	}
	members := slices.Concat(t.Members(), p.Model.HiddenMembers(t))
	text := func(names ...string) *plan.Text {
		member := memberNamed(members, names...)
		if member == nil {
			return nil
		}
		if !member.Dereferenced().End().IsString() {
			p.Log.Errorf(pos, "%s has type %s, and in a reference it must be a string or a pointer to one; change the field, or point the marker at the field that holds the name", route.Then(member...), member.End())
		}
		return new(refText(member, t.Member(member.LastField().JSONName) == nil))
	}

	if planned.Name = *text("name"); target.Namespaced {
		planned.Namespace = text("namespace")
	}
	if kindText := text("kind"); kindText != nil {
		planned.Filters = append(planned.Filters, kindFilter(*kindText, target.Name))
		member := route.Then(memberNamed(members, "kind")...).Dereferenced()
		if why, _ := p.Paths.OutsideEnum(member, spellingInEnums(member, target.Name)); why != "" {
			p.Log.Warnf(at.Marker.At("type", 0, 0), "%s %s", member, why)
		}
	}
	// A Pod part's function is shared, so it cannot depend on one marker's arguments.
	if argsOf(at.Marker).AnyGroup && route.Same(at.Route.Innermost()) {
		return planned
	}
	groupText, apiVersion := text("group", "apiGroup"), text("apiVersion")
	if groupText != nil {
		planned.Filters = append(planned.Filters, groupFilter(*groupText, target.Group))
	} else if apiVersion != nil {
		planned.Filters = append(planned.Filters, apiVersionFilter(*apiVersion, target.Group))
	}
	if groupText != nil || apiVersion != nil {
		p.Kinds.NeedGroup(target.Kind, at.Marker.At("type", 0, 0))
	}
	return planned
}

// refMember returns the field of t that has the first of some names, or nil.
func refMember(t *apitype.Type, names ...string) apitype.Route {
	return memberNamed(t.Members(), names...)
}

// memberNamed minds case only between two members that match, as a struct may have no JSON tags.
func memberNamed(members []apitype.Member, names ...string) apitype.Route {
	for _, name := range names {
		at := slices.IndexFunc(members, func(member apitype.Member) bool { return member.Name == name })
		if at < 0 {
			at = slices.IndexFunc(members, func(member apitype.Member) bool { return strings.EqualFold(member.Name, name) })
		}
		if at >= 0 {
			return members[at].Route
		}
	}
	return nil
}

func refText(member apitype.Route, hidden bool) plan.Text {
	value := member.Dereferenced()
	text := plan.Text{Steps: member.Steps(), Optional: len(value) > len(member), Defined: value.End().Scalar == plan.DefinedString, Hidden: hidden}
	if text.Optional {
		text.Steps = value[:len(value)-1].Steps()
	}
	if field := member[len(member)-1].Field; field != nil {
		text.Default, text.HasDefault = field.Default()
	}
	return text
}

// spellingInEnums returns a kind in the case that an Enum of the field at a route has it in, or else as it is.
func spellingInEnums(route apitype.Route, kind string) string {
	for _, enum := range route.Enums() {
		if at := slices.IndexFunc(enum.Values, func(value string) bool { return strings.EqualFold(value, kind) }); at >= 0 && !enum.Replaced {
			return enum.Values[at]
		}
	}
	return kind
}

// kindFilter accepts want in any case, and an empty value unless its default is something else.
func kindFilter(text plan.Text, want string) plan.RefFilter {
	filter := plan.RefFilter{Text: text, Accepted: []string{want}, AnyCase: true}
	if !text.HasDefault || strings.EqualFold(text.Default, want) {
		filter.Accepted = append(filter.Accepted, "")
	}
	return filter
}

// groupFilter accepts want, and an empty value unless its default is something else.
func groupFilter(text plan.Text, want string) plan.RefFilter {
	filter := plan.RefFilter{Text: text, Accepted: []string{want}}
	switch {
	case want == "":
		// The core group is the empty one, which users also write as core or as v1.
		filter.Accepted = append(filter.Accepted, "core", "v1")
		if !text.Optional {
			// The API server keeps group: "" as it is, and without a pointer that looks like no group at all.
			filter.Text.Default = ""
		}
	case !text.HasDefault || text.Default == want:
		filter.Accepted = append(filter.Accepted, "")
	}
	return filter
}

func apiVersionFilter(text plan.Text, group string) plan.RefFilter {
	filter := plan.RefFilter{Text: text, Accepted: []string{group}, IsAPIVersion: true}
	if group == "" {
		filter.Accepted = append(filter.Accepted, "core")
	}
	return filter
}
