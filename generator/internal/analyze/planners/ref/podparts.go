package ref

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// isPodShaped reports whether a reference to target that ends at t means the objects which the Pod parts in t name.
// A struct with a name field is a reference by that name, unless it is a mount, or is or holds a part such as a container.
func isPodShaped(t *apitype.Type, target *kind.Kind) bool {
	if !podsCanName(target) || !holdsPodReference(t, target) {
		return false
	}
	return refMember(t, "name") == nil || isMount(t, target) || slices.ContainsFunc(t.Reachable(), func(inner *apitype.Type) bool {
		return inner.IsPodCompound() && holdsPodReference(inner, target)
	})
}

// isMount reports whether the name of a struct is its own, because it holds a reference
// that is named after the target's kind, as in {name: settings, configMap: {name: app}}.
func isMount(t *apitype.Type, target *kind.Kind) bool {
	return hasOwnName(t, target) && slices.ContainsFunc(t.Reachable(), func(inner *apitype.Type) bool { return membersNamedAfter(inner, target) != nil })
}

// hasOwnName reports whether a struct has a name that need not be the target's: it has
// no kind beside it, and is not that of a Pod's reference, such as an inline SecretKeySelector.
func hasOwnName(t *apitype.Type, target *kind.Kind) bool {
	name := refMember(t, "name")
	return name != nil && refMember(t, "kind") == nil && !slices.ContainsFunc(name, func(hop apitype.Hop) bool {
		return slices.ContainsFunc(hop.From.PodReferences(target.Name), func(reference apitype.Route) bool { return reference.LastField() == name.LastField() })
	})
}

// afterKind matches what the name of a field adds to the kind that it refers to, as in secretName or configMapKeyRef.
var afterKind = regexp.MustCompile(`^(name|(key)?ref(erence)?)?s?$`)

// membersNamedAfter returns the routes to the references in t whose fields are named after the target's kind.
func membersNamedAfter(t *apitype.Type, target *kind.Kind) (routes []apitype.Route) {
	for _, member := range t.Members() {
		rest, hasKind := strings.CutPrefix(strings.ToLower(member.Name), strings.ToLower(target.Name))
		if !hasKind || !afterKind.MatchString(rest) {
			continue
		}
		if route := member.Route.Innermost(); isNamedReference(route.End()) || route.End().PodReferences(target.Name) != nil {
			routes = append(routes, route)
		}
	}
	return routes
}

func isNamedReference(t *apitype.Type) bool {
	return t.IsString() || refMember(t, "name") != nil
}

func podsCanName(target *kind.Kind) bool {
	return target.Group == "" && target.Version != "" && apitype.PodsCanName(target.Name)
}

func holdsPodReference(t *apitype.Type, target *kind.Kind) bool {
	return slices.ContainsFunc(t.Reachable(), func(inner *apitype.Type) bool { return podReferencesOf(inner, target) != nil })
}

// podReferencesOf returns the references among a struct's own fields: those of a Pod's part, or of a mount of the API's own.
// It leaves out a field of the user's that has the name of a Pod's, and a type that is no reference.
func podReferencesOf(t *apitype.Type, target *kind.Kind) (routes []apitype.Route) {
	for _, member := range t.PodReferences(target.Name) {
		if route := member.Innermost(); isNamedReference(route.End()) {
			routes = append(routes, route)
		}
	}
	for _, route := range membersNamedAfter(t, target) {
		// A field of an inline struct, and a Pod's part, are found when their type is asked.
		if !route[0].Field.Inline && route.End().PodReferences(target.Name) == nil && !t.IsOfKubernetes() && hasOwnName(t, target) {
			routes = append(routes, route)
		}
	}
	return routes
}

// podWalk finds the names of one kind in Pod parts, for one marker.
type podWalk struct {
	Planner
	target *kind.Kind
	at     subject.Site
	pos    token.Pos
	// parts holds the types that get a function, and open those whose sites are being found.
	parts map[*apitype.Type]*plan.PodPart
	open  []*apitype.Type
	// found counts the places so far, and failed says that the walk gave up.
	found  int
	failed bool
}

// podSite is a site whose steps are yet to be spelled.
type podSite struct {
	route apitype.Route
	plan.RefSite
}

// podSites returns the sites for a route that ends at a Pod-shaped type.
func (p Planner) podSites(target *kind.Kind, at subject.Site, route apitype.Route) []plan.RefSite {
	w := &podWalk{Planner: p, target: target, at: at, pos: at.Marker.At("path", 0, 0), parts: map[*apitype.Type]*plan.PodPart{}}
	return spelledSites(w.sitesAt(route))
}

func spelledSites(all []podSite) (sites []plan.RefSite) {
	for _, site := range all {
		site.Steps = site.route.Steps()
		sites = append(sites, site.RefSite)
	}
	return sites
}

// sitesAt returns the sites in the value that a route ends at. A type with
// several gets a function if the output can name it, and the rest is written out in place.
func (w *podWalk) sitesAt(route apitype.Route) []podSite {
	t := route.End()
	// The way back to t needs a function, for t or for a type on that way.
	if at := slices.Index(w.open, t); at >= 0 && w.partFor(t) == nil && !slices.ContainsFunc(w.open[at:], w.isNamedContainer) {
		w.fail("%s holds the type %s, which contains itself and which the output package cannot name; export that type, or point the marker at the fields inside it", w.at.Route, t)
		return nil
	}
	if w.parts[t] == nil {
		w.open = append(w.open, t)
		inner := w.sitesIn(t)
		w.open = w.open[:len(w.open)-1]
		if w.parts[t] == nil && (len(inner) < 2 || w.partFor(t) == nil) {
			for i := range inner {
				inner[i].route = route.Then(inner[i].route...)
			}
			return inner
		}
		w.parts[t].Sites = spelledSites(inner)
	}
	return []podSite{{route, plan.RefSite{Part: w.parts[t]}}}
}

// isNamedContainer reports whether t is like type Tree []struct{ Kids Tree }, and can have a function.
func (w *podWalk) isNamedContainer(t *apitype.Type) bool {
	return t.IsRecursiveContainer() && !t.ContainsItself() && w.Speller.Spell(t) != nil
}

// sitesBehind returns the sites behind the pointers, lists and maps that a hop leads to.
func (w *podWalk) sitesBehind(first apitype.Hop) []podSite {
	route := apitype.Route{first}.Innermost()
	if w.failed || route.End().Kind != apitype.Struct || !holdsPodReference(route.End(), w.target) {
		return nil
	}
	route, _ = route.Cut(func(hop apitype.Hop) bool { return hop.From != first.From && w.isNamedContainer(hop.From) })
	return w.sitesAt(route)
}

// sitesIn returns the sites of a struct's fields or a container's items, with routes that start at it.
func (w *podWalk) sitesIn(t *apitype.Type) (sites []podSite) {
	const maxPlaces = 1024
	switch t.Kind {
	case apitype.Pointer:
		return w.sitesBehind(apitype.DerefHop(t))
	case apitype.List, apitype.Map:
		return w.sitesBehind(apitype.EachHop(t))
	}
	own := podReferencesOf(t, w.target)
	for _, field := range t.Fields {
		if w.found > maxPlaces {
			w.fail("%s names a %s in more than %d places; export the types in it, or point the marker at a smaller part", w.at.Route, w.target.Name, maxPlaces)
		}
		if at := slices.IndexFunc(own, func(member apitype.Route) bool { return member[0].Field == field }); at >= 0 {
			w.found++
			sites = append(sites, podSite{own[at], w.namedSite(w.target, w.at, own[at])})
		} else {
			sites = append(sites, w.sitesBehind(apitype.FieldHop(t, field))...)
		}
	}
	return sites
}

// partFor returns the function for a type, or nil if the output cannot name the type.
func (w *podWalk) partFor(t *apitype.Type) *plan.PodPart {
	if w.parts[t] == nil {
		if spelled := w.Speller.Spell(t); spelled != nil {
			w.parts[t] = &plan.PodPart{ID: w.target.Name + " in " + types.TypeString(t.Go, nil), Type: spelled, Kind: w.target.Name}
		}
	}
	return w.parts[t]
}

func (w *podWalk) fail(format string, args ...any) {
	if !w.failed {
		w.Log.Errorf(w.pos, format, args...)
	}
	w.failed = true
}
