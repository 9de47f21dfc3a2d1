package support

import (
	"cmp"
	"reflect"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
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

// withMetadata returns an object of this kind that holds only metadata.
func (k *objectKind) withMetadata(metadata metav1.ObjectMeta) client.Object {
	obj := k.newObject()
	*obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta) = metadata
	return obj
}

// newMetadata returns an empty metadata-only object of this kind.
func (k *objectKind) newMetadata() client.Object {
	partial := &metav1.PartialObjectMetadata{}
	partial.SetGroupVersionKind(k.gvk)
	return partial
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
// that holds only its metadata. If T is metadata-only itself, any object becomes one.
func objectAs[T client.Object](kind *objectKind, obj client.Object) (typed T, metadataOnly, ok bool) {
	if typed, ok = obj.(T); ok {
		return typed, false, true
	}
	if typed, ok = metadataAs[T](obj); ok {
		return typed, false, true
	}
	partial, ok := obj.(*metav1.PartialObjectMetadata)
	if !ok || partial == nil || !kind.describes(partial) {
		return typed, false, false
	}
	return kind.withMetadata(partial.ObjectMeta).(T), true, true
}

// metadataAs returns the metadata of any object, if T is PartialObjectMetadata.
func metadataAs[T client.Object](obj client.Object) (typed T, ok bool) {
	if _, ok = client.Object(typed).(*metav1.PartialObjectMetadata); !ok || isNilObject(obj) {
		return typed, false
	}
	partial := apimeta.AsPartialObjectMetadata(obj)
	partial.SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	return client.Object(partial).(T), true
}

// kindNameOf returns an object's kind, or the name of its type if that is not set.
func kindNameOf(obj client.Object) string {
	return cmp.Or(obj.GetObjectKind().GroupVersionKind().Kind, reflect.Indirect(reflect.ValueOf(obj)).Type().Name())
}

// isNilObject reports whether obj is nil or holds a nil pointer.
func isNilObject(obj client.Object) bool {
	value := reflect.ValueOf(obj)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}
