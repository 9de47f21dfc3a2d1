package ref

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/indexname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/site"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// PlanNamedBy adds the features that a subject's +kube:namedBy markers ask for. Each is a reference from the other kind.
func (p Planner) PlanNamedBy(s *subject.Subject) {
	var all []*load.Marker
	for marker := range subject.MarkersOf[markers.NamedBy](s) {
		all = append(all, marker)
	}
	referrers := p.Relations.TargetsOf(all)
	var sites []subject.Site
	for _, marker := range all {
		if from := referrers[marker].Kind; from != nil {
			sites = append(sites, p.Sites.InKind(from, marker, argsOf(marker).Path)...)
		}
	}
	for _, group := range site.GroupBy(sites, func(at subject.Site) string { return referrers[at.Marker].Name }) {
		first := group.Markers[0]
		from := referrers[first]
		p.checkAgreement(group, referrers, s.Name+"NamedBy")
		p.Kinds.NeedList(from.Kind, first.At("type", 0, 0))

		namedBy := &plan.Naming{InMetadata: true}
		w := p.Relations.Relate(s, &namedBy.Relation, "NamedBy", from, group.Markers...)
		p.planFixedNamespace(&namedBy.Reference, first, s.Kind)
		for _, at := range group.Sites {
			planned, inputs := p.refSites(&subject.Subject{Name: from.Kind.Name, Kind: from.Kind}, s.Kind, at)
			namedBy.Sites, namedBy.InMetadata = append(namedBy.Sites, planned...), p.checkInMetadata(at, inputs) && namedBy.InMetadata
			for _, m := range w.Modifiers {
				if at.Route != nil && at.Route.Same(m.Route) {
					p.Log.Errorf(m.Pos, "%s must see when %s names another object, so that cannot be ignored here; remove this path", s.Name, at.Route)
				}
			}
		}
		namedBy.Index = indexname.OfReference(naming.NameOf(p.Log, first, first.Relation.Name, s.Kind.Name), namedBy.Sites, s.Kind.Kind, argsOf(first).FixedNamespace)
		s.Add(namedBy)
	}
}

// checkInMetadata reports whether a watch of metadata sees the names at a site, and an error if
// the marker asks for one that does not. inputs are the other routes that the names depend on.
func (p Planner) checkInMetadata(at subject.Site, inputs []apitype.Route) bool {
	routes := append(slices.Clip(inputs), at.Route)
	outside := slices.IndexFunc(routes, func(route apitype.Route) bool { return route == nil || !route.InMetadata() })
	switch {
	case outside < 0 || !at.Marker.Relation.MetadataOnly:
	case at.Route == nil:
		p.Log.Errorf(at.Marker.At("func", 0, 0), "with metadataOnly=true the function would get no more than metadata, and may read any field; use path=, or remove metadataOnly")
	default:
		p.Log.Errorf(at.Marker.At("metadataOnly", 0, 0), "a watch of metadata cannot see %s, so it would wake nobody; remove metadataOnly", routes[outside])
	}
	return outside < 0
}
