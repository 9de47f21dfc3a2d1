package analyze

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func (a *analyzer) controller(s *plan.Subject, marker *load.Marker, primary *plan.Predicate) *plan.Controller {
	controller := &plan.Controller{Func: a.declare(s.Name+"Controller", marker), Primary: primary}
	if !marker.Args.(markers.Controller).RBAC {
		return controller
	}
	watched := []*plan.Kind{s.Kind}
	for _, ownership := range s.Owns {
		watched = append(append(watched, ownership.Via...), ownership.Child.Kind)
	}
	for _, reference := range s.Refs {
		watched = append(watched, reference.Target.Kind)
	}
	for _, k := range watched {
		if !slices.Contains(controller.RBAC, k) {
			a.needGroup(k, marker.At("rbac", 0, 0))
			controller.RBAC = append(controller.RBAC, k)
		}
	}
	return controller
}

// warnOfUnwatchedRefs warns of each reference that a user can point elsewhere without waking the controller.
func (a *analyzer) warnOfUnwatchedRefs(s *subject, refs []site, primary *plan.Rules) {
	for _, ref := range refs {
		byGeneration := !ref.route.InMetadata() && s.primary.watchesGeneration() && s.kind.countsGenerations()
		missed := !byGeneration && slices.ContainsFunc(namingParts(ref.route), s.primary.misses)
		if isDesiredState(ref.route) && (missed || slices.Contains(primary.Skip, "update")) {
			a.warnf(ref.marker.Pos, "the controller of %s does not watch %s, so pointing it at another object causes no reconcile; have the unnamed predicate watch it", s.name, ref.route)
		}
	}
}

// isDesiredState reports whether a route from an object leads to something that its users edit.
func isDesiredState(route apitype.Route) bool {
	under := func(path string) bool { return strings.HasPrefix(route.String(), path) }
	return under("metadata.labels") || under("metadata.annotations") || !under("metadata.") && !under("status.")
}

// namingParts returns the routes to the name and the namespace of a reference.
func namingParts(route apitype.Route) (parts []apitype.Route) {
	route = intoReference(route)
	for _, name := range []string{"name", "namespace"} {
		if member := refMember(route.End(), name); member != nil {
			parts = append(parts, route.Then(member...))
		}
	}
	if parts == nil {
		return []apitype.Route{route}
	}
	return parts
}

// misses reports whether nothing that route leads to is compared.
func (w *watchList) misses(route apitype.Route) bool {
	return w.ignores(route) || !slices.ContainsFunc(w.paths, func(path watchedPath) bool {
		// A path overrules +kube:ignore only on its own way.
		beyond := route[min(len(route), len(path.route)):]
		return path.route.Overlaps(route) && !slices.ContainsFunc(beyond, func(hop apitype.Hop) bool { return hasMarker[markers.Ignore](hop.Field) })
	})
}
