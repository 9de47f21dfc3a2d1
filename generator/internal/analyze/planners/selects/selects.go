// Package selects plans +kube:selects.
package selects

import (
	"go/token"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/fieldpath"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/indexname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/relation"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/site"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:selects needs.
type Planner struct {
	Log       *finding.Log
	Speller   apitype.Speller
	Kinds     *kind.Resolver
	Paths     *fieldpath.Resolver
	Sites     *site.Finder
	Relations *relation.Planner
}

// Plan adds the features that a subject's +kube:selects markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	sites := p.selectorSites(s)
	targets := p.Relations.TargetsOf(site.MarkersAt(sites))
	for _, group := range site.GroupBy(sites, func(at subject.Site) string { return targets[at.Marker].Name }) {
		first := group.Markers[0]
		to := targets[first]
		selection := &plan.Selection{Scope: p.selectionScope(s, to.Kind, first)}
		for _, marker := range group.Markers[1:] {
			if targets[marker] != to || marker.Relation.MetadataOnly != first.Relation.MetadataOnly || p.selectionScope(s, to.Kind, marker) != selection.Scope {
				p.Log.Disagree(marker, first, "both generate "+s.Name+"Selects"+group.Name, "type, metadataOnly or crossNamespace")
			}
		}
		p.Kinds.NeedList(s.Kind, first.Pos)
		p.Kinds.NeedList(to.Kind, first.At("type", 0, 0))
		w := p.Relations.Relate(s, &selection.Relation, "Selects", to, group.Markers...)
		for _, m := range w.Modifiers {
			if w.Metadata("labels").Covers(m.Route) {
				p.Log.Errorf(m.Pos, "a subject must see when an object gains or loses the labels that it selects, so labels cannot be ignored here; remove this path")
			}
		}
		for _, at := range group.Sites {
			selection.Parts = append(selection.Parts, p.selectorPart(s, to.Kind, at))
		}
		// The index keeps its name when the function gets a prefix.
		selection.Index = indexname.OfSelection(naming.NameOf(p.Log, first, first.Relation.Name, to.Kind.Name), selection.Parts)
		s.Add(selection)
	}
}

// selectorSites is site.Of, and a site without a route for each marker that has all=true.
func (p Planner) selectorSites(s *subject.Subject) (sites []subject.Site) {
	withPaths := *s
	withPaths.Markers = nil
	for marker, args := range subject.MarkersOf[markers.Selects](s) {
		switch {
		case args.All && args.Path != "":
			p.refuseBesideAll(marker.At("path", 0, 0), "a selector; remove path= or all=")
		case args.All:
			sites = append(sites, subject.Site{Marker: marker})
		case args.Path == "":
			p.Log.Errorf(marker.Pos, "+kube:selects needs path= here, as in path=spec.selector; or move the marker to the field, or write all=true for every object")
		default:
			withPaths.Markers = append(withPaths.Markers, marker)
		}
	}
	return append(sites, site.Of(p.Sites, &withPaths, func(args markers.Selects) string { return args.Path })...)
}

func (p Planner) selectionScope(s *subject.Subject, selected *kind.Kind, marker *load.Marker) plan.SelectionScope {
	cross := marker.Args.(markers.Selects).CrossNamespace
	for _, k := range []*kind.Kind{s.Kind, selected} {
		if k.Namespaced {
			continue
		}
		if cross {
			p.Log.ClusterScoped(marker, "crossNamespace", k.Name, "no namespace limits what is selected")
		}
		return plan.ClusterScope
	}
	if cross {
		return plan.EveryNamespace
	}
	return plan.OwnNamespace
}

func (p Planner) selectorPart(s *subject.Subject, selected *kind.Kind, at subject.Site) plan.SelectorPart {
	args := at.Marker.Args.(markers.Selects)
	when := p.Paths.When(s.Kind, at.Marker, args.When)
	part := plan.SelectorPart{Form: plan.SelectAll, When: fieldpath.TestsOf(when)}
	switch {
	case at.Route == nil:
	case args.All:
		p.refuseBesideAll(at.Marker.At("all", 0, 0), "this field; remove all=, or move the marker to the object's type")
	default:
		if p.planSelector(&part, at); part.Form == plan.LabelMap && kind.BuiltIn(selected.Kind) == "core.Node" {
			part.Form = plan.NodeLabelMap
		}
		if s.HasController() && s.SkipsUpdates() {
			s.WarnOfSkippedUpdates(p.Log, at.Marker, "changing "+at.Route.String())
		}
	}
	return part
}

func (p Planner) refuseBesideAll(pos token.Pos, what string) {
	p.Log.Errorf(pos, "all=true selects every object, so it has no use for %s", what)
}
