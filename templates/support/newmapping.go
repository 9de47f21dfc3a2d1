package support

//support:needs mapping

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NewMapping returns a relation for what no marker can say. It watches the kind
// of object, which may be unstructured or metadata-only if it has its kind set.
//
// find returns the objects to reconcile for obj, which it must not change. Its
// reader is the cache. It is called for the old and the new object of an update.
// If it fails, the keys that it returned are enqueued, and it is called again later.
func NewMapping[T client.Object](object T, find func(ctx context.Context, reader client.Reader, obj T) ([]types.NamespacedName, error)) Mapping[T] {
	if isNilObject(object) || find == nil {
		return Mapping[T]{}
	}
	kind := &objectKind{gvk: schema.GroupVersionKind{Kind: kindNameOf(object)}, object: object.DeepCopyObject().(client.Object)}
	return Mapping[T]{id: relationID{mapping: kind}, base: func(reader client.Reader) *relationWiring {
		router := &eventRouter{
			kind: kind,
			find: func(ctx context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
				typed, ok := obj.(T)
				if !ok {
					return keys, fmt.Errorf("the mapping takes a %T, and got a %T", object, obj)
				}
				found, err := find(ctx, reader, typed)
				return append(keys, found...), err
			},
			// The function may look at anything, so each state of an object is retried.
			stateOf: func(obj client.Object) string { return fmt.Sprintf("%s %p", obj.GetUID(), obj) },
		}
		return &relationWiring{description: "Mapping of " + kind.gvk.Kind, watches: []*kindWatch{{object: kind.newObject(), router: router}}}
	}}
}
