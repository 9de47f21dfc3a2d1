// Package ref plans +kube:ref: where a subject names other objects, and how to read those names.
package ref

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/fieldpath"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/goname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/indexname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/relation"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/site"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:ref needs.
type Planner struct {
	Log       *finding.Log
	Model     *apitype.Model
	Speller   apitype.Speller
	Kinds     *kind.Resolver
	GoNames   *goname.Resolver
	Paths     *fieldpath.Resolver
	Sites     *site.Finder
	Relations *relation.Planner
}

// Plan adds the features that a subject's +kube:ref markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	sites := site.Of(p.Sites, s, func(args markers.Ref) string { return args.Path })
	targets := p.Relations.TargetsOf(site.MarkersAt(sites))
	for _, group := range site.GroupBy(sites, func(at subject.Site) string { return targets[at.Marker].Name }) {
		first := group.Markers[0]
		to := targets[first]
		for _, marker := range group.Markers {
			if targets[marker] != to || marker.Relation.MetadataOnly != first.Relation.MetadataOnly {
				p.Log.Disagree(marker, first, "both generate "+s.Name+"Refs"+group.Name, "type or metadataOnly")
			}
		}
		p.Kinds.NeedList(s.Kind, first.Pos)
		reference := &plan.Reference{}
		p.Relations.Relate(s, &reference.Relation, "Refs", to, group.Markers...)
		watched := slices.Clone(group.Sites)
		for _, at := range group.Sites {
			planned, inputs := p.refSites(s, to.Kind, at)
			reference.Sites = append(reference.Sites, planned...)
			if s.SkipsUpdates() {
				continue // The controller warns of the reference itself.
			}
			for _, route := range inputs {
				watched = append(watched, subject.Site{Marker: at.Marker, Route: route})
			}
		}
		// The index keeps its name when the function gets a prefix.
		reference.Index = indexname.OfReference(naming.NameOf(p.Log, first, first.Relation.Name, to.Kind.Name), reference.Sites, to.Kind.Kind)
		s.Add(reference)
		s.References = append(s.References, subject.NamingSites{Targets: plan.Targets{Paths: reference.Paths(), Of: &reference.Func}, Sites: watched})
	}
}

// refSites plans how to read the targets' names from the place that a +kube:ref is about.
// It also returns the other routes that those names depend on.
func (p Planner) refSites(s *subject.Subject, target *kind.Kind, at subject.Site) (sites []plan.RefSite, inputs []apitype.Route) {
	args, path := at.Marker.Args.(markers.Ref), ""
	var route apitype.Route
	if at.Route == nil {
		sites, path = p.funcSites(s, at), goname.FuncName(args.Func)+"()"
	} else {
		route = at.Route.Innermost()
		sites, path = p.fieldSites(s, target, at, route), route.String()
	}
	if args.AnyGroup && sites != nil && (route == nil || refMember(route.End(), "group", "apiGroup", "apiVersion") == nil) {
		p.Log.Warnf(at.Marker.At("anyGroup", 0, 0), "%s has no group, apiGroup or apiVersion field, so anyGroup has no effect; remove it", path)
	}

	if args.CrossNamespace && sites != nil {
		p.checkCrossNamespace(s, target, at.Marker, path, sites[0].Splits)
	}

	when := p.Paths.When(s.Kind, at.Marker, args.When)
	for _, c := range when {
		inputs = append(inputs, c.Route)
	}
	var namespaceFrom *plan.OuterText
	if namespace := p.namespaceRoute(s, target, at.Marker, route); namespace != nil {
		namespaceFrom, inputs = p.outerText(at.Marker, route, namespace), append(inputs, namespace)
	}
	for i := range sites {
		sites[i].Path, sites[i].When, sites[i].NamespaceFrom = path, fieldpath.TestsOf(when), namespaceFrom
	}
	return sites, inputs
}

func (p Planner) funcSites(s *subject.Subject, at subject.Site) []plan.RefSite {
	switch function, result := p.GoNames.Func(s.Kind, at.Marker, at.Marker.Args.(markers.Ref).Func, goname.NamesResult, goname.StringsResult); result {
	case goname.NamesResult:
		return []plan.RefSite{{Func: function}}
	case goname.StringsResult:
		return []plan.RefSite{{Func: function, Steps: []plan.Step{{Kind: plan.StepEach, Var: "name"}}, Splits: maySplit(s, at)}}
	default:
		return nil
	}
}

// fieldSites returns the sites for the value at the end of a route, or nil after reporting that it is no reference.
func (p Planner) fieldSites(s *subject.Subject, target *kind.Kind, at subject.Site, route apitype.Route) []plan.RefSite {
	t, pos := route.End(), at.Marker.At("path", 0, 0)
	needsNamespace := target.Namespaced && !at.Marker.Has("namespacePath")
	if isPodShaped(t, target) {
		if needsNamespace {
			p.checkNamespaceless(s, target, route, pos)
		}
		return p.podSites(target, at, route)
	}
	name := memberNamed(slices.Concat(t.Members(), p.Model.HiddenMembers(t)), "name")
	if !t.IsString() && name == nil {
		p.Log.Errorf(pos, "%s has type %s, and a reference is a string or a struct with a name field; %s", route, t, adviceOnNameless(t, target))
		return nil
	}
	p.warnOfPodPartName(target, route, name, pos)
	planned := p.namedSite(target, at, route)
	if planned.Steps = route.Steps(); t.IsString() {
		p.warnOfSelector(route, pos)
		planned.Splits = maySplit(s, at) && canHoldSlash(route)
	}
	if needsNamespace && planned.Namespace == nil {
		p.checkNamespaceless(s, target, route, pos)
	}
	return []plan.RefSite{planned}
}
