// Package ref plans +kube:ref and +kube:namedBy: where one object names others, and how to read those names.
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
	"github.com/predicategen/predicate-gen/generator/internal/load"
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
		p.checkAgreement(group, targets, s.Name+"Refs")
		p.Kinds.NeedList(s.Kind, first.Pos)
		reference := &plan.Reference{}
		p.Relations.Relate(s, &reference.Relation, "Refs", to, group.Markers...)
		p.planFixedNamespace(reference, first, to.Kind)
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
		reference.Index = indexname.OfReference(naming.NameOf(p.Log, first, first.Relation.Name, to.Kind.Name), reference.Sites, to.Kind.Kind, argsOf(first).FixedNamespace)
		s.Add(reference)
		s.References = append(s.References, subject.NamingSites{Targets: plan.Targets{Paths: reference.Paths(), Of: &reference.Func}, Sites: watched})
	}
}

// argsOf returns the arguments of a +kube:ref or a +kube:namedBy.
func argsOf(marker *load.Marker) markers.Ref {
	if args, ok := marker.Args.(markers.NamedBy); ok {
		return markers.Ref(args)
	}
	return marker.Args.(markers.Ref)
}

// checkAgreement reports the markers that cannot share their function, whose name starts with prefix.
func (p Planner) checkAgreement(group site.Group, targets map[*load.Marker]relation.Target, prefix string) {
	first := group.Markers[0]
	for _, marker := range group.Markers {
		if targets[marker] != targets[first] || marker.Relation.MetadataOnly != first.Relation.MetadataOnly {
			p.Log.Disagree(marker, first, "both generate "+prefix+group.Name, "type or metadataOnly")
		} else if argsOf(marker).FixedNamespace != argsOf(first).FixedNamespace {
			p.Log.Disagree(marker, first, "both generate "+prefix+group.Name, "fixedNamespace")
		}
	}
}

// refSites plans how to read the targets' names from the place that a +kube:ref is about.
// It also returns the other routes that those names depend on.
func (p Planner) refSites(s *subject.Subject, target *kind.Kind, at subject.Site) (sites []plan.RefSite, inputs []apitype.Route) {
	args, path := argsOf(at.Marker), ""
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

	if args.FixedNamespace {
		p.Log.RefuseBeside(at.Marker, "fixedNamespace", "puts every target in one namespace", "namespacePath", "crossNamespace")
	} else if args.CrossNamespace && sites != nil {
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
	switch function, result := p.GoNames.Func(s.Kind, at.Marker, argsOf(at.Marker).Func, goname.NamesResult, goname.StringsResult); result {
	case goname.NamesResult:
		if argsOf(at.Marker).FixedNamespace {
			p.Log.Errorf(at.Marker.At("func", 0, 0), "%s returns namespaces, which fixedNamespace=true would not read; have it return the names as a []string, or remove fixedNamespace", function.Name)
			return nil
		}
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
	needsNamespace := target.Namespaced && !at.Marker.Has("namespacePath") && !argsOf(at.Marker).FixedNamespace
	if isPodShaped(t, target) {
		if needsNamespace {
			p.checkNamespaceless(s, target, route, at.Marker)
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
	if argsOf(at.Marker).FixedNamespace && planned.Namespace != nil {
		p.Log.Errorf(at.Marker.At("fixedNamespace", 0, 0), "%s has a namespace of its own, which would not be read; remove fixedNamespace, or if Reconcile does not read it either, point the marker at %s", route, route.Then(name...))
	} else if needsNamespace && planned.Namespace == nil {
		p.checkNamespaceless(s, target, route, at.Marker)
	}
	return []plan.RefSite{planned}
}
