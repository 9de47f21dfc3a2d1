package observe

import (
	"reflect"
	"strings"
	"sync/atomic"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Type is the kind of something that Reconcile reads or writes, as far as it is known.
type Type struct {
	// Go is a struct, or nil for an unstructured or metadata-only object.
	Go reflect.Type
	// GVK holds only the kind if no scheme is at hand.
	GVK schema.GroupVersionKind
}

// Types tells the kinds of objects, by a scheme once it has one. It is safe for concurrent use.
type Types struct {
	scheme atomic.Pointer[runtime.Scheme]
}

// Learn sets the scheme, unless there is one.
func (s *Types) Learn(scheme *runtime.Scheme) {
	s.scheme.CompareAndSwap(nil, scheme)
}

// GoTypeOf returns the struct for a kind that was read in any form, or nil.
func (s *Types) GoTypeOf(t Type) reflect.Type {
	if scheme := s.scheme.Load(); t.Go == nil && scheme != nil {
		return scheme.AllKnownTypes()[t.GVK]
	}
	return t.Go
}

// Of returns the type of an object, or of a list's items.
func (s *Types) Of(obj runtime.Object) Type {
	value := reflect.Indirect(reflect.ValueOf(obj))
	if !value.IsValid() {
		return Type{}
	}
	_, isList := obj.(metav1.ListInterface)
	if _, isObject := obj.(metav1.Object); isObject {
		isList = false
	}
	t := Type{GVK: obj.GetObjectKind().GroupVersionKind()}
	switch obj.(type) {
	case runtime.Unstructured, *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
	default:
		t = Type{Go: value.Type(), GVK: schema.GroupVersionKind{Kind: value.Type().Name()}}
		if scheme := s.scheme.Load(); scheme != nil {
			if registered, _, err := scheme.ObjectKinds(obj); err == nil {
				t.GVK = registered[0]
			}
		}
		if items, err := apimeta.GetItemsPtr(obj); isList && err == nil {
			if t.Go = reflect.TypeOf(items).Elem().Elem(); t.Go.Kind() == reflect.Pointer {
				t.Go = t.Go.Elem()
			}
		}
	}
	if isList {
		t.GVK.Kind = strings.TrimSuffix(t.GVK.Kind, "List")
	}
	return t
}

// IsKind reports whether t is a kind, in any version and form. If one of
// the two has no known group, the name of the kind decides.
func (s *Types) IsKind(t Type, kind *object.Kind) bool {
	if t.Go != nil && t.Go == reflect.TypeOf(kind.Object).Elem() {
		return true
	}
	other := kind.GVK
	if other.Kind == t.GVK.Kind && other.Version == "" {
		other = s.Of(kind.Object).GVK
	}
	return other.Kind == t.GVK.Kind && (other.Group == t.GVK.Group || other.Version == "" || t.GVK.Version == "")
}
