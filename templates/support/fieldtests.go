package support

import (
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// fieldTest is one test of only=, when= or becomes=.
type fieldTest[T client.Object] struct {
	// inMetadata says that the test can be asked of a metadata-only object.
	inMetadata bool
	holds      func(T) bool
}

// fieldTests holds if all of its tests do.
type fieldTests[T client.Object] []fieldTest[T]

func (tests fieldTests[T]) hold(obj T, metadataOnly bool) bool {
	for _, test := range tests {
		if (test.inMetadata || !metadataOnly) && !test.holds(obj) {
			return false
		}
	}
	return true
}

// became reports whether the tests went from false to true. A test that cannot
// be asked of metadata-only objects may have.
func (tests fieldTests[T]) became(before, after T, metadataOnly bool) bool {
	if len(tests) == 0 || !tests.hold(after, metadataOnly) {
		return false
	}
	if metadataOnly && slices.ContainsFunc(tests, func(test fieldTest[T]) bool { return !test.inMetadata }) {
		return true
	}
	return !tests.hold(before, metadataOnly)
}

// isEmptyValue reports whether *value is zero as the API sees it. So is an empty
// list or map, and a struct whose caches alone are filled.
func isEmptyValue[V any](value *V) bool {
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
		if (isAPIField(structType.Field(i)) || hasHiddenState(structType)) && !holdsNothing(value.Field(i)) {
			return false
		}
	}
	return true
}
