package analyze

import (
	"slices"
	"strings"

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
		reference.Index = nameOfReferenceIndex(group.name, reference.Sites, target.Kind)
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
