package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// checkObservedGeneration warns if the generation can go up without a reconcile.
func (a *analyzer) checkObservedGeneration(s *subject, marker *load.Marker, skipped []string) {
	spec := s.kind.object.Member("spec")
	if spec == nil || !s.kind.hasObservedGeneration() {
		return
	}
	const problem = "%s has status.observedGeneration, but this predicate does not watch %s: after an edit there, tools that wait for the generation to be observed wait for ever; %s"
	if slices.Contains(skipped, "update") {
		a.warnf(marker.Pos, problem, s.name, "spec", "take update out of skip")
	} else if part := s.primary.unwatchedPart(spec); part != "" && !s.primary.watchesGeneration() {
		a.warnf(marker.Pos, problem, s.name, part, "leave nothing of spec out, or add metadata.generation to fields")
	}
}

func (k *kind) hasObservedGeneration() bool {
	status := k.object.Member("status")
	return status != nil && status.Dereferenced().End().Member("observedGeneration") != nil
}

// countsGenerations is true of every custom resource, but of only some built-in kinds.
func (k *kind) countsGenerations() bool {
	return !strings.HasPrefix(k.Type.ImportPath, "k8s.io/") || k.hasObservedGeneration()
}

func (w *watchList) watchesGeneration() bool {
	generation := w.metadata("generation")
	return w.covers(generation) && !w.ignores(generation)
}

// unwatchedPart names something at or under route that is not watched, or returns "".
func (w *watchList) unwatchedPart(route apitype.Route) string {
	for _, m := range w.modifiers {
		switch {
		case !m.route.Overlaps(route):
		case m.unordered:
			return "the order of " + m.route.String()
		default:
			return m.route.String()
		}
	}
	if w.covers(route) {
		for _, field := range append(route.End().ReachableFields(hasAnyMarker), route.LastField()) {
			if part := w.leftOutByMarker(field); part != "" {
				return part
			}
		}
		return ""
	}
	inner := route.Dereferenced()
	members := inner.End().Members()
	if members == nil || !slices.ContainsFunc(w.paths, func(p watchedPath) bool { return route.Covers(p.route) }) {
		return route.String()
	}
	for _, member := range members {
		if part := w.unwatchedPart(inner.Then(member.Route...)); part != "" {
			return part
		}
	}
	if inner.End().HasOneof {
		return "a oneof in " + route.String()
	}
	return ""
}

// leftOutByMarker names what a field's own markers keep a comparison from seeing, or returns "".
func (w *watchList) leftOutByMarker(field *apitype.Field) string {
	isNamed := slices.ContainsFunc(w.paths, func(p watchedPath) bool { return p.named && p.route.LastField() == field })
	switch name := field.Var.Name(); {
	case hasMarker[markers.Ignore](field) && !isNamed:
		return "the ignored field " + name
	case hasMarker[markers.Unordered](field):
		return "the order of the field " + name
	case hasMarker[markers.Compare](field):
		return fmt.Sprintf("the differences that %s overlooks in the field %s", markerOn[markers.Compare](field).Args, name)
	default:
		return ""
	}
}
