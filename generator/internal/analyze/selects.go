package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/indexname"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["selects"] = planner{subject: (*analyzer).selections, phase: relationPhase, hasSites: true, unused: unusedSite}
}

func (a *analyzer) selections(s *subject) {
	sites := a.selectorSites(s)
	targets := a.targetsOf(markersAt(sites))
	for _, group := range groupSites(sites, func(at site) string { return targets[at.marker].name }) {
		first := group.markers[0]
		to := targets[first]
		selection := &plan.Selection{Scope: a.selectionScope(s, to.kind, first)}
		for _, marker := range group.markers[1:] {
			if targets[marker] != to || marker.Relation.MetadataOnly != first.Relation.MetadataOnly || a.selectionScope(s, to.kind, marker) != selection.Scope {
				a.errorf(marker.Pos, "this marker and the one at %s both generate %sSelects%s, but differ in type, metadataOnly or crossNamespace; make them agree, or give one a name=",
					a.place(first.Pos), s.name, group.name)
			}
		}
		a.needList(s.kind, first.Pos)
		a.needList(to.kind, first.At("type", 0, 0))
		w := a.relate(s, &selection.Relation, "Selects", to, group.markers...)
		for _, m := range w.modifiers {
			if w.metadata("labels").Covers(m.route) {
				a.errorf(m.pos, "a subject must see when an object gains or loses the labels that it selects, so labels cannot be ignored here; remove this path")
			}
		}
		for _, at := range group.sites {
			selection.Parts = append(selection.Parts, a.selectorPart(s, to.kind, at))
		}
		// The index keeps its name when the function gets a prefix.
		selection.Index = indexname.OfSelection(a.nameOf(first, first.Relation.Name, to.kind.Name), selection.Parts)
		s.add(selection)
	}
}

// selectorSites is sitesOf, and a site without a route for each marker that has all=true.
func (a *analyzer) selectorSites(s *subject) (sites []site) {
	withPaths := *s
	withPaths.markers = nil
	for marker, args := range markersOf[markers.Selects](s) {
		switch {
		case args.All && args.Path != "":
			a.errorf(marker.At("path", 0, 0), "all=true selects every object, so it has no use for a selector; remove path= or all=")
		case args.All:
			sites = append(sites, site{marker: marker})
		case args.Path == "":
			a.errorf(marker.Pos, "+kube:selects needs path= here, as in path=spec.selector; or move the marker to the field, or write all=true for every object")
		default:
			withPaths.markers = append(withPaths.markers, marker)
		}
	}
	return append(sites, sitesOf(a, &withPaths, func(args markers.Selects) string { return args.Path })...)
}

func (a *analyzer) selectionScope(s *subject, selected *kind, marker *load.Marker) plan.SelectionScope {
	cross := marker.Args.(markers.Selects).CrossNamespace
	for _, k := range []*kind{s.kind, selected} {
		if k.Namespaced {
			continue
		}
		if cross {
			a.errorf(marker.At("crossNamespace", 0, 0), "%s is cluster-scoped, so no namespace limits what is selected; remove crossNamespace", k.Name)
		}
		return plan.ClusterScope
	}
	if cross {
		return plan.EveryNamespace
	}
	return plan.OwnNamespace
}

func (a *analyzer) selectorPart(s *subject, selected *kind, at site) plan.SelectorPart {
	args := at.marker.Args.(markers.Selects)
	when := a.conditions(s.kind, at.marker, "when", args.When)
	a.checkConsistent(when)
	part := plan.SelectorPart{Form: plan.SelectAll, When: testsOf(when)}
	switch {
	case at.route == nil:
	case args.All:
		a.errorf(at.marker.At("all", 0, 0), "all=true selects every object, so it has no use for this field; remove all=, or move the marker to the object's type")
	default:
		if a.planSelector(&part, at); part.Form == plan.LabelMap && selected.builtIn() == "core.Node" {
			part.Form = plan.NodeLabelMap
		}
		if s.hasController() && s.unnamed != nil && slices.Contains(s.unnamed.Rules.Skip, "update") {
			a.warnf(at.marker.Pos, "the controller of %s skips updates, so changing %s causes no reconcile; remove update from the unnamed predicate's skip", s.name, at.route)
		}
	}
	return part
}
