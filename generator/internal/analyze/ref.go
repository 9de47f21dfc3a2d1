package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["ref"] = planner{subject: (*analyzer).references, phase: relationPhase, hasSites: true, unused: unusedSite}
}

func (a *analyzer) references(s *subject) {
	sites := sitesOf(a, s, func(args markers.Ref) string { return args.Path })
	targets := a.targetsOf(markersAt(sites))
	for _, group := range groupSites(sites, func(at site) string { return targets[at.marker].name }) {
		first := group.markers[0]
		to := targets[first]
		for _, marker := range group.markers {
			if targets[marker] != to || marker.Relation.MetadataOnly != first.Relation.MetadataOnly {
				a.errorf(marker.Pos, "this marker and the one at %s both generate %sRefs%s, but differ in type or metadataOnly; make them agree, or give one a name=", a.place(first.Pos), s.name, group.name)
			}
		}
		a.needList(s.kind, first.Pos)
		reference := &plan.Reference{}
		a.relate(s, &reference.Relation, "Refs", to, group.markers...)
		watched := slices.Clone(group.sites)
		for _, at := range group.sites {
			planned, inputs := a.refSites(s, to.kind, at)
			reference.Sites = append(reference.Sites, planned...)
			if s.unnamed != nil && slices.Contains(s.unnamed.Rules.Skip, "update") {
				continue // The controller warns of the reference itself.
			}
			for _, route := range inputs {
				watched = append(watched, site{at.marker, route})
			}
		}
		// The index keeps its name when the function gets a prefix.
		reference.Index = nameOfReferenceIndex(a.nameOf(first, first.Relation.Name, to.kind.Name), reference.Sites, to.kind.Kind)
		s.add(reference)
		s.references = append(s.references, namingSites{plan.Targets{Paths: reference.Paths(), Of: &reference.Func}, watched})
	}
}
