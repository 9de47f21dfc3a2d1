package support

//support:needs controllerstate

import (
	"reflect"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// objectType is the kind of something that Reconcile reads or writes, as far as it is known.
type objectType struct {
	// goType is a struct, or nil for an unstructured or metadata-only object.
	goType reflect.Type
	// gvk holds only the kind if no scheme is at hand.
	gvk schema.GroupVersionKind
}

// typeOf returns the type of an object, or of a list's items.
func (s *controllerState) typeOf(obj k8sruntime.Object) objectType {
	value := reflect.Indirect(reflect.ValueOf(obj))
	if !value.IsValid() {
		return objectType{}
	}
	_, isList := obj.(metav1.ListInterface)
	if _, isObject := obj.(metav1.Object); isObject {
		isList = false
	}
	t := objectType{gvk: obj.GetObjectKind().GroupVersionKind()}
	switch obj.(type) {
	case k8sruntime.Unstructured, *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
	default:
		t = objectType{goType: value.Type(), gvk: schema.GroupVersionKind{Kind: value.Type().Name()}}
		if scheme := s.scheme.Load(); scheme != nil {
			if registered, _, err := scheme.ObjectKinds(obj); err == nil {
				t.gvk = registered[0]
			}
		}
		if items, err := apimeta.GetItemsPtr(obj); isList && err == nil {
			if t.goType = reflect.TypeOf(items).Elem().Elem(); t.goType.Kind() == reflect.Pointer {
				t.goType = t.goType.Elem()
			}
		}
	}
	if isList {
		t.gvk.Kind = strings.TrimSuffix(t.gvk.Kind, "List")
	}
	return t
}

// isKind reports whether t is a kind, in any version and form. If one of
// the two has no known group, the name of the kind decides.
func (s *controllerState) isKind(t objectType, kind *objectKind) bool {
	if t.goType != nil && t.goType == reflect.TypeOf(kind.object).Elem() {
		return true
	}
	other := kind.gvk
	if other.Kind == t.gvk.Kind && other.Version == "" {
		other = s.typeOf(kind.object).gvk
	}
	return other.Kind == t.gvk.Kind && (other.Group == t.gvk.Group || other.Version == "" || t.gvk.Version == "")
}
