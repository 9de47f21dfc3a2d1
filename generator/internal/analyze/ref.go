package analyze

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/indexname"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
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
		reference.Index = indexname.OfReference(a.nameOf(first, first.Relation.Name, to.kind.Name), reference.Sites, to.kind.Kind)
		s.add(reference)
		s.references = append(s.references, namingSites{plan.Targets{Paths: reference.Paths(), Of: &reference.Func}, watched})
	}
}

// refSites plans how to read the targets' names from the place that a +kube:ref is about.
// It also returns the other routes that those names depend on.
func (a *analyzer) refSites(s *subject, target *kind, at site) (sites []plan.RefSite, inputs []apitype.Route) {
	args, path := at.marker.Args.(markers.Ref), ""
	var route apitype.Route
	if at.route == nil {
		sites, path = a.funcSites(s, at), funcName(args.Func)+"()"
	} else {
		route = intoReference(at.route)
		sites, path = a.fieldSites(s, target, at, route), route.String()
	}
	if args.AnyGroup && sites != nil && (route == nil || refMember(route.End(), "group", "apiGroup", "apiVersion") == nil) {
		a.warnf(at.marker.At("anyGroup", 0, 0), "%s has no group, apiGroup or apiVersion field, so anyGroup has no effect; remove it", path)
	}

	if args.CrossNamespace && sites != nil {
		a.checkCrossNamespace(s, target, at.marker, path, sites[0].Splits)
	}

	when := a.conditions(s.kind, at.marker, "when", args.When)
	a.checkConsistent(when)
	for _, c := range when {
		inputs = append(inputs, c.route)
	}
	var namespaceFrom *plan.OuterText
	if namespace := a.namespaceRoute(s, target, at.marker, route); namespace != nil {
		namespaceFrom, inputs = a.outerText(at.marker, route, namespace), append(inputs, namespace)
	}
	for i := range sites {
		sites[i].Path, sites[i].When, sites[i].NamespaceFrom = path, testsOf(when), namespaceFrom
	}
	return sites, inputs
}

func (a *analyzer) funcSites(s *subject, at site) []plan.RefSite {
	switch function, result := a.userFunc(s, at.marker, at.marker.Args.(markers.Ref).Func, namesResult, stringsResult); result {
	case namesResult:
		return []plan.RefSite{{Func: function}}
	case stringsResult:
		return []plan.RefSite{{Func: function, Steps: []plan.Step{{Kind: plan.StepEach, Var: "name"}}, Splits: maySplit(s, at)}}
	default:
		return nil
	}
}

// fieldSites returns the sites for the value at the end of a route, or nil after reporting that it is no reference.
func (a *analyzer) fieldSites(s *subject, target *kind, at site, route apitype.Route) []plan.RefSite {
	t, pos := route.End(), at.marker.At("path", 0, 0)
	needsNamespace := target.Namespaced && !at.marker.Has("namespacePath")
	if isPodShaped(t, target) {
		if needsNamespace {
			a.checkNamespaceless(s, target, route, pos)
		}
		return a.podSites(target, at, route)
	}
	name := memberNamed(slices.Concat(t.Members(), a.model.HiddenMembers(t)), "name")
	if !t.IsString() && name == nil {
		a.errorf(pos, "%s has type %s, and a reference is a string or a struct with a name field; %s", route, t, adviceOnNameless(t, target))
		return nil
	}
	a.warnOfPodPartName(target, route, name, pos)
	planned := a.namedSite(target, at, route)
	if planned.Steps = route.Steps(); t.IsString() {
		a.warnOfSelector(route, pos)
		planned.Splits = maySplit(s, at) && canHoldSlash(route)
	}
	if needsNamespace && planned.Namespace == nil {
		a.checkNamespaceless(s, target, route, pos)
	}
	return []plan.RefSite{planned}
}

// maySplit reports whether a marker's strings may be written namespace/name. A cluster-scoped subject has no namespace to stay in.
func maySplit(s *subject, at site) bool {
	return at.marker.Args.(markers.Ref).CrossNamespace || !s.kind.Namespaced
}

// checkCrossNamespace reports a crossNamespace=true that changes nothing. splits says that the marker found a string to split.
func (a *analyzer) checkCrossNamespace(s *subject, target *kind, marker *load.Marker, path string, splits bool) {
	switch at := marker.At("crossNamespace", 0, 0); {
	case !target.Namespaced:
		a.errorf(at, "%s is cluster-scoped, so it is in no namespace; remove crossNamespace", target.Name)
	case !s.kind.Namespaced:
		a.errorf(at, "%s is cluster-scoped, so its references can name any namespace already; remove crossNamespace", s.kind.Name)
	case !splits:
		a.warnf(at, "crossNamespace is for a string that is written namespace/name, which %s cannot be, so it has no effect; remove it", path)
	}
}

// canHoldSlash reports whether the API server allows a / in the string at a route from an object.
func canHoldSlash(route apitype.Route) bool {
	return !route.InMetadata() || strings.HasPrefix(route.String(), "metadata.annotations")
}
