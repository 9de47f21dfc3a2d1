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
	observed := s.kind.observedGeneration()
	if observed == "" || s.kind.specParts() == nil || a.universe.Rejected("watch") {
		return
	}
	const problem = "%s has %s, but this predicate does not watch %s: after an edit there, tools such as kubectl wait never see the new generation observed; %s"
	if slices.Contains(skipped, "update") {
		a.warnf(marker.Pos, problem, s.name, observed, s.kind.specParts()[0], "remove update from skip")
	} else if part := s.primary.unwatchedSpec(); part != "" && !s.primary.watchesGeneration() {
		a.warnf(marker.Pos, problem, s.name, observed, part, "watch all of the spec, or add metadata.generation to fields")
	}
}

// needsGeneration reports whether a new generation has to pass though no watched field differs.
// An edit that adds debug: false raises it, and looks like no change in Go.
func (w *watchList) needsGeneration() bool {
	generation := w.metadata("generation")
	return generation != nil && w.kind.observedGeneration() != "" && w.kind.specParts() != nil && w.unwatchedSpec() == "" && !w.covers(generation)
}

// takeIgnoredGeneration reports whether ignore= names a generation that would
// otherwise pass. It removes that path, which has no comparison to act on.
func (w *watchList) takeIgnoredGeneration() bool {
	if !w.needsGeneration() {
		return false
	}
	generation := w.metadata("generation")
	ignored := w.ignores(generation)
	w.modifiers = slices.DeleteFunc(w.modifiers, func(m modifier) bool { return m.route.Same(generation) })
	return ignored
}

// observedGeneration says where a kind records the generation that its controller has seen, or returns "".
func (k *kind) observedGeneration() string {
	status := k.object.Member("status")
	if status == nil {
		return ""
	}
	if status.Dereferenced().End().Member("observedGeneration") != nil {
		return "status.observedGeneration"
	}
	// A Service has such conditions, and no generation.
	if !k.isOfKubernetes() && len(status.End().ReachableFields(isObservingConditions)) > 0 {
		return "observedGeneration in its conditions"
	}
	return ""
}

func isObservingConditions(field *apitype.Field) bool {
	return field.JSONName == "conditions" && intoReference(apitype.Route{apitype.FieldHop(nil, field)}).End().Member("observedGeneration") != nil
}

func (k *kind) isOfKubernetes() bool {
	return strings.HasPrefix(k.Type.ImportPath, "k8s.io/")
}

// specParts returns the route to the spec or, if there is none, to each field that stands in for it.
func (k *kind) specParts() (parts []apitype.Route) {
	if spec := k.object.Member("spec"); spec != nil {
		return []apitype.Route{spec}
	}
	for _, member := range k.object.Members() {
		if isContent(member) {
			parts = append(parts, member.Route)
		}
	}
	return parts
}

// statusInGeneration returns the Go fields that lead to the status, unless the kind
// is known to have a status subresource. Without one, a status write raises the generation.
func (k *kind) statusInGeneration() (fields []string) {
	if k.isOfKubernetes() || slices.ContainsFunc(k.object.Tags, func(tag string) bool { return strings.HasPrefix(tag, "+kubebuilder:subresource:status") }) {
		return nil
	}
	route, _ := k.object.Member("status").Cut(func(hop apitype.Hop) bool { return hop.Field == nil })
	for _, hop := range route {
		fields = append(fields, hop.Field.Var.Name())
	}
	return fields
}

// unwatchedSpec names a part of the spec that is not watched, or returns "".
func (w *watchList) unwatchedSpec() string {
	for _, route := range w.kind.specParts() {
		if part := w.unwatchedPart(route); part != "" {
			return part
		}
	}
	return ""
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
