// Package object says what a Kubernetes object is to the rest of the runtime:
// its kind, its key, and the events that a watch reports about it.
package object

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kind is what the source of an API type says about it.
type Kind struct {
	// GVK holds only the kind if the source states no group.
	GVK        schema.GroupVersionKind
	Namespaced bool
	// Object and List are empty values to copy. A kind that is never listed has no List.
	Object client.Object
	List   client.ObjectList

	typed *Kind
}

// New returns an empty object of this kind.
func (k *Kind) New() client.Object {
	return k.Object.DeepCopyObject().(client.Object)
}

// WithMetadata returns an object of this kind that holds only metadata.
func (k *Kind) WithMetadata(metadata metav1.ObjectMeta) client.Object {
	obj := k.Typed().New()
	*obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta) = metadata
	return obj
}

// Metadata is what a relation with metadataOnly=true lists. No Update can store it over the whole object.
type Metadata = *metav1.PartialObjectMetadata

// AsMetadata returns the same kind, with objects and lists that hold only metadata.
func (k *Kind) AsMetadata() *Kind {
	partial, list := &metav1.PartialObjectMetadata{}, &metav1.PartialObjectMetadataList{}
	partial.SetGroupVersionKind(k.GVK)
	list.SetGroupVersionKind(k.ListGVK())
	return &Kind{GVK: k.GVK, Namespaced: k.Namespaced, Object: partial, List: list}
}

// ListGVK returns the kind of a list of such objects.
func (k *Kind) ListGVK() schema.GroupVersionKind {
	return k.GVK.GroupVersion().WithKind(k.GVK.Kind + "List")
}

// describes reports whether a metadata-only object may be of this kind.
func (k *Kind) describes(partial *metav1.PartialObjectMetadata) bool {
	gvk := partial.GroupVersionKind()
	if gvk.Kind == "" || gvk.Kind == "PartialObjectMetadata" {
		return true
	}
	return gvk.Kind == k.GVK.Kind && (k.GVK.Version == "" || gvk.Group == k.GVK.Group)
}

// As returns obj as a T. A metadata-only object of that kind becomes a T
// that holds only its metadata, and an unstructured one is decoded. If T is metadata-only itself, any object becomes one.
func As[T client.Object](kind *Kind, obj client.Object) (typed T, metadataOnly, ok bool) {
	if typed, ok = obj.(T); ok {
		return typed, false, true
	}
	if typed, ok = MetadataAs[T](obj); ok {
		return typed, false, true
	}
	partial, ok := obj.(*metav1.PartialObjectMetadata)
	if !ok || partial == nil || !kind.describes(partial) {
		decoded, err := kind.Decode(obj)
		typed, ok = decoded.(T)
		return typed, false, ok && err == nil
	}
	return kind.WithMetadata(partial.ObjectMeta).(T), true, true
}

// MetadataAs returns the metadata of any object, if T is PartialObjectMetadata.
func MetadataAs[T client.Object](obj client.Object) (typed T, ok bool) {
	if _, ok = client.Object(typed).(*metav1.PartialObjectMetadata); !ok || IsNil(obj) {
		return typed, false
	}
	partial := apimeta.AsPartialObjectMetadata(obj)
	partial.SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	return client.Object(partial).(T), true
}

// metadataKey has no name and only exported fields, so it is the same type in each copy of the runtime.
type metadataKey = struct{ PredicateGenMetadataSuffices struct{} }

// WithMetadataSufficing returns a context that tells a cache plan whether the watch, index or
// read that gets it needs only metadata, although it asks for the typed form. Other caches ignore it.
func WithMetadataSufficing(ctx context.Context, suffices bool) context.Context {
	return context.WithValue(ctx, metadataKey{}, suffices)
}

// MetadataSuffices returns what WithMetadataSufficing said, or else false.
func MetadataSuffices(ctx context.Context) bool {
	return ctx.Value(metadataKey{}) == true
}

// KindNameOf returns an object's kind, or the name of its type if that is not set.
func KindNameOf(obj client.Object) string {
	return cmp.Or(obj.GetObjectKind().GroupVersionKind().Kind, reflect.Indirect(reflect.ValueOf(obj)).Type().Name())
}

// IsNil reports whether obj is nil or holds a nil pointer.
func IsNil(obj client.Object) bool {
	value := reflect.ValueOf(obj)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}

// KeyText spells a key as namespace/name, or as name if it has no namespace.
func KeyText(key types.NamespacedName) string {
	if key.Namespace == "" {
		return key.Name
	}
	return key.Namespace + "/" + key.Name
}

// CompareKeys orders keys by namespace, and then by name.
func CompareKeys(a, b types.NamespacedName) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// Sort orders objects by their keys.
func Sort[T client.Object](items []T) {
	slices.SortFunc(items, func(a, b T) int {
		return CompareKeys(client.ObjectKeyFromObject(a), client.ObjectKeyFromObject(b))
	})
}

// Distinct keeps the first of each value, in place and in linear time.
func Distinct[V comparable](values []V) []V {
	const searchUpTo = 16 // A map costs more than a search among so few.
	var seen map[V]bool
	if len(values) > searchUpTo {
		seen = make(map[V]bool, len(values))
	}
	kept := values[:0]
	for _, value := range values {
		if seen[value] || seen == nil && slices.Contains(kept, value) {
			continue
		}
		if kept = append(kept, value); seen != nil {
			seen[value] = true
		}
	}
	return kept
}

// AppendKeys appends the key of each object.
func AppendKeys[T client.Object](keys []types.NamespacedName, objects []T) []types.NamespacedName {
	for _, obj := range objects {
		keys = append(keys, client.ObjectKeyFromObject(obj))
	}
	return keys
}
