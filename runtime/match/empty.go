package match

import (
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/predicategen/predicate-gen/runtime/shape"
)

// IsEmpty reports whether *value is zero as the API sees it. So is an empty
// list or map, and a struct whose caches alone are filled.
func IsEmpty[V any](value *V) bool {
	return holdsNothing(reflect.ValueOf(value).Elem())
}

func holdsNothing(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Slice, reflect.Map:
		return value.Len() == 0
	case reflect.Array:
		for i := range value.Len() {
			if !holdsNothing(value.Index(i)) {
				return false
			}
		}
		return true
	case reflect.Struct:
		return structHoldsNothing(value)
	default:
		return value.IsZero()
	}
}

func structHoldsNothing(value reflect.Value) bool {
	structType := value.Type()
	if value.CanInterface() {
		switch known := value.Addr().Interface().(type) {
		case *resource.Quantity:
			return known.IsZero()
		case *intstr.IntOrString:
			return known.IntVal == 0 && known.StrVal == ""
		case *time.Time:
			return known.IsZero()
		}
	}
	for i := range structType.NumField() {
		if (shape.IsAPIField(structType.Field(i)) || shape.HasHiddenState(structType)) && !holdsNothing(value.Field(i)) {
			return false
		}
	}
	return true
}
