package apitype

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// MarkerOn returns a field's marker of one kind, or nil. The field may be nil.
func MarkerOn[A markers.Args](field *Field) *load.Marker {
	if field != nil {
		for _, marker := range field.Markers {
			if _, ok := marker.Args.(A); ok {
				return marker
			}
		}
	}
	return nil
}

// HasMarker reports whether a field has a marker of one kind.
func HasMarker[A markers.Args](field *Field) bool {
	return MarkerOn[A](field) != nil
}

// HasAnyMarker reports whether a field has a marker.
func HasAnyMarker(field *Field) bool {
	return len(field.Markers) > 0
}

// HopHas reports whether a hop leads to a field with a marker of one kind.
func HopHas[A markers.Args](hop Hop) bool {
	return HasMarker[A](hop.Field)
}

// IsIgnored reports whether the route passes a field with +kube:ignore.
func (r Route) IsIgnored() bool {
	return slices.ContainsFunc(r, HopHas[markers.Ignore])
}
