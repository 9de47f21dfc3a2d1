package analyze

import (
	"slices"
	"strconv"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func (a *analyzer) references(s *subject, sites []site) (references []*plan.Reference) {
	targets := map[*load.Marker]*kind{}
	for _, group := range groupSites(sites, func(at site) string {
		args := at.marker.Args.(markers.Ref)
		if targets[at.marker] = a.kindIn(at.marker, "type", 0, args.Type); targets[at.marker] == nil {
			return ""
		}
		return a.nameOf(at.marker, args.Name, targets[at.marker].Name)
	}) {
		first := group.markers[0]
		target, metadataOnly := targets[first], first.Args.(markers.Ref).MetadataOnly
		for _, marker := range group.markers {
			if targets[marker] != target || marker.Args.(markers.Ref).MetadataOnly != metadataOnly {
				a.errorf(marker.Pos, "this marker and the one at %s both generate %sRefs%s, but differ in type or metadataOnly; make them agree, or give one a name=", a.place(first.Pos), s.name, group.name)
			}
		}
		a.needList(s.kind, first.Pos)
		if metadataOnly {
			a.needGroup(target.Kind, first.At("metadataOnly", 0, 0))
		}
		rules, fieldMarkers := a.targetRules(target, group.markers)
		reference := &plan.Reference{Func: a.declare(s.name+"Refs"+group.name, slices.Concat(group.markers, fieldMarkers)...), Target: rules, MetadataOnly: metadataOnly}
		for _, at := range group.sites {
			reference.Sites = append(reference.Sites, a.refSite(s, target, at))
		}
		reference.Index = indexName("ref/"+group.name, reference.Sites, target.Group, target.Name, strconv.FormatBool(target.Namespaced))
		references = append(references, reference)
	}
	return references
}

// targetRules watches what any of the markers watches: a path is ignored only if all of them ignore it.
func (a *analyzer) targetRules(target *kind, all []*load.Marker) (_ *plan.Rules, fieldMarkers []*load.Marker) {
	errorsBefore := a.diags.Errors()
	merged := &watchList{kind: target, at: all[0].Pos}
	var ignored []*watchList
	for _, marker := range all {
		args := marker.Args.(markers.Ref)
		before := len(merged.paths)
		a.watchRelated(merged, marker, args.Fields)
		own := &watchList{kind: target, paths: merged.paths[before:]}
		a.addIgnored(own, marker, args.Ignore)
		ignored = append(ignored, own)
		for _, path := range own.paths {
			if args.MetadataOnly && path.named && !path.route.InMetadata() {
				a.warnf(path.pos, "a metadata-only watch cannot see %s, so every update passes; watch paths under metadata, or remove fields", path.route)
			}
		}
	}
	for _, own := range ignored {
		for _, m := range own.modifiers {
			if slices.ContainsFunc(ignored, func(other *watchList) bool { return !other.ignores(m.route) }) {
				a.warnf(m.pos, "another +kube:ref of the same name does not ignore %s, so it stays watched; ignore it in each, or give this one a name=", m.route)
			} else if !merged.ignores(m.route) {
				merged.modifiers = append(merged.modifiers, m)
			}
		}
	}
	if merged.withStatus {
		merged.summary = []string{"*"}
	}
	return a.rules(merged, a.diags.Errors() == errorsBefore), merged.fieldMarkers()
}

func (a *analyzer) refSite(s *subject, target *kind, at site) plan.RefSite {
	route := at.route.Dereferenced()
	for t := route.End(); (t.Kind == apitype.List || t.Kind == apitype.Map) && !t.ContainsItself(); t = route.End() {
		route = route.Then(apitype.EachHop(t)).Dereferenced()
	}
	t, pos := route.End(), at.marker.At("path", 0, 0)
	planned := plan.RefSite{Path: route.String(), Steps: route.Steps()}
	text := func(names ...string) *plan.Text {
		for _, name := range names {
			if member := t.Member(name); member != nil {
				found, ok := refText(member)
				if !ok {
					a.errorf(pos, "%s.%s has type %s, and in a reference it must be a string or a pointer to one, and not behind an embedded pointer; point the marker at the string that holds the name", route, name, member.End())
				}
				return &found
			}
		}
		return nil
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
		}
	}
	if kindText := text("kind"); kindText != nil {
		planned.Filters = append(planned.Filters, refFilter(*kindText, target.Name))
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

// siteGroup is the sites that share one generated function.
type siteGroup struct {
	name    string
	sites   []site
	markers []*load.Marker
}

// groupSites groups sites by name, in order of name. It leaves out those whose name is "".
func groupSites(sites []site, nameOf func(site) string) (groups []*siteGroup) {
	for _, at := range sites {
		name := nameOf(at)
		if name == "" {
			continue
		}
		i, found := slices.BinarySearchFunc(groups, name, func(g *siteGroup, name string) int { return strings.Compare(g.name, name) })
		if !found {
			groups = slices.Insert(groups, i, &siteGroup{name: name})
		}
		groups[i].sites = append(groups[i].sites, at)
		if !slices.Contains(groups[i].markers, at.marker) {
			groups[i].markers = append(groups[i].markers, at.marker)
		}
	}
	return groups
}
