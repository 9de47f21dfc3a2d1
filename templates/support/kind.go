package support

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// objectKind is what the source of an API type says about it.
type objectKind struct {
	// gvk holds only the kind if the source states no group.
	gvk        schema.GroupVersionKind
	namespaced bool
	// object and list are empty values to copy. A kind that is never listed has no list.
	object client.Object
	list   client.ObjectList
}

func (k *objectKind) newObject() client.Object {
	return k.object.DeepCopyObject().(client.Object)
}

// describes reports whether a metadata-only object may be of this kind.
func (k *objectKind) describes(partial *metav1.PartialObjectMetadata) bool {
	gvk := partial.GroupVersionKind()
	if gvk.Kind == "" || gvk.Kind == "PartialObjectMetadata" {
		return true
	}
	return gvk.Kind == k.gvk.Kind && (k.gvk.Version == "" || gvk.Group == k.gvk.Group)
}

// objectAs returns obj as a T. A metadata-only object of that kind becomes a T
// that holds only its metadata.
func objectAs[T client.Object](kind *objectKind, obj client.Object) (typed T, metadataOnly, ok bool) {
	if typed, ok = obj.(T); ok {
		return typed, false, true
	}
	partial, ok := obj.(*metav1.PartialObjectMetadata)
	if !ok || partial == nil || !kind.describes(partial) {
		return typed, false, false
	}
	full := kind.newObject()
	*full.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta) = partial.ObjectMeta
	return full.(T), true, true
}

// isNilObject reports whether obj is nil or holds a nil pointer.
func isNilObject(obj client.Object) bool {
	value := reflect.ValueOf(obj)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}
