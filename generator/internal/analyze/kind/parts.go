package kind

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
)

// ObservedGeneration says where a kind records the generation that its controller has seen, or returns "".
func (k *Kind) ObservedGeneration() string {
	status := k.Object.Member("status")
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
	return field.JSONName == "conditions" && apitype.Route{apitype.FieldHop(nil, field)}.Innermost().End().Member("observedGeneration") != nil
}

func (k *Kind) isOfKubernetes() bool {
	return strings.HasPrefix(k.Type.ImportPath, "k8s.io/")
}

// SpecParts returns the route to the spec or, if there is none, to each field that stands in for it.
func (k *Kind) SpecParts() (parts []apitype.Route) {
	if spec := k.Object.Member("spec"); spec != nil {
		return []apitype.Route{spec}
	}
	for _, member := range k.Object.Members() {
		if IsContent(member) {
			parts = append(parts, member.Route)
		}
	}
	return parts
}

// StatusInGeneration returns the Go fields that lead to the status, unless the kind
// is known to have a status subresource. Without one, a status write raises the generation.
func (k *Kind) StatusInGeneration() (fields []string) {
	if k.isOfKubernetes() || slices.ContainsFunc(k.Object.Tags, func(tag string) bool { return strings.HasPrefix(tag, "+kubebuilder:subresource:status") }) {
		return nil
	}
	route, _ := k.Object.Member("status").Cut(func(hop apitype.Hop) bool { return hop.Field == nil })
	for _, hop := range route {
		fields = append(fields, hop.Field.Var.Name())
	}
	return fields
}

// IsTypeMeta reports whether a route from an object leads to its apiVersion or kind.
func IsTypeMeta(route apitype.Route) bool {
	path := route.String()
	return path == "apiVersion" || path == "kind"
}

// IsContent reports whether a top-level field is other than apiVersion, kind, metadata and status.
func IsContent(member apitype.Member) bool {
	return !IsTypeMeta(member.Route) && member.Name != "metadata" && member.Name != "status"
}
