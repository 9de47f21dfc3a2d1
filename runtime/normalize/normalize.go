// Package normalize gives every deleted object a deletion timestamp. It serves +kube:normalize.
package normalize

import (
	"context"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Normalizer makes every deletion of a T look like a graceful one, for code
// that sees only the object. A deletion timestamp then means "gone from this
// watch": the object may live on outside the watch's selector. Only a finalizer
// guarantees that cleanup runs.
//
// Metadata-only objects are normalized too, and other types are left as they are.
type Normalizer[T client.Object] struct{}

// Deleted returns the T in obj, which may be a tombstone, as a deleted object.
// One without a deletion timestamp is copied and stamped now, and its
// generation, if it has one, goes up by one.
func (Normalizer[T]) Deleted(obj any) (T, bool) {
	deleted, _ := unwrapTombstone(obj).(client.Object)
	typed, ok := deleted.(T)
	if !ok {
		typed, ok = object.MetadataAs[T](deleted)
	}
	if !ok || object.IsNil(typed) {
		var none T
		return none, false
	}
	return stampDeleted(typed), true
}

// Handler returns a handler that gives next normalized Delete events, and a
// Delete and then a Create for an update that replaced the object.
func (n Normalizer[T]) Handler(next handler.EventHandler) handler.EventHandler {
	return normalizingHandler(next, n.handles)
}

// TypedHandler is Handler for a typed source.
func (n Normalizer[T]) TypedHandler(next handler.TypedEventHandler[T, reconcile.Request]) handler.TypedEventHandler[T, reconcile.Request] {
	return normalizingHandler(next, n.handles)
}

// Informer is Handler for plain client-go. A tombstone is unwrapped, unless it holds no object.
func (n Normalizer[T]) Informer(next toolscache.ResourceEventHandler) toolscache.ResourceEventHandler {
	if next == nil {
		return toolscache.ResourceEventHandlerFuncs{}
	}
	return toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: next.OnAdd,
		UpdateFunc: func(oldObj, newObj any) {
			before, _ := oldObj.(client.Object)
			after, _ := newObj.(client.Object)
			if !n.handles(before) || !wasReplaced(before, after) {
				next.OnUpdate(oldObj, newObj)
				return
			}
			next.OnDelete(stampDeleted(before))
			next.OnAdd(after, false)
		},
		DeleteFunc: func(obj any) {
			if deleted, _ := unwrapTombstone(obj).(client.Object); n.handles(deleted) {
				obj = stampDeleted(deleted)
			}
			next.OnDelete(obj)
		},
	}
}

// Predicate returns a predicate that gives next normalized Delete events. An
// update that replaced the object passes if next passes it as a Delete, a
// Create or an Update.
func (n Normalizer[T]) Predicate(next predicate.Predicate) predicate.Predicate {
	return normalizingPredicate(next, n.handles)
}

// TypedPredicate is Predicate for a typed source.
func (n Normalizer[T]) TypedPredicate(next predicate.TypedPredicate[T]) predicate.TypedPredicate[T] {
	return normalizingPredicate(next, n.handles)
}

// Force returns a predicate that passes every step of a deletion, and asks next about other events.
func (Normalizer[T]) Force(next predicate.Predicate) predicate.Predicate {
	return forcingPredicate(next)
}

// TypedForce is Force for a typed source.
func (Normalizer[T]) TypedForce(next predicate.TypedPredicate[T]) predicate.TypedPredicate[T] {
	return forcingPredicate(next)
}

func (Normalizer[T]) handles(obj client.Object) bool {
	_, isTyped := obj.(T)
	_, isPartial := obj.(*metav1.PartialObjectMetadata)
	_, takesAny := client.Object(*new(T)).(*metav1.PartialObjectMetadata)
	return (isTyped || isPartial || takesAny) && !object.IsNil(obj)
}

func unwrapTombstone(obj any) any {
	switch tombstone := obj.(type) {
	case toolscache.DeletedFinalStateUnknown:
		return tombstone.Obj
	case *toolscache.DeletedFinalStateUnknown:
		if tombstone != nil {
			return tombstone.Obj
		}
	}
	// Only newer versions of client-go have the typed tombstone, so it cannot be named here.
	if value := reflect.Indirect(reflect.ValueOf(obj)); value.Kind() == reflect.Struct && strings.HasPrefix(value.Type().String(), "cache.DeletedObject[") {
		if inner := value.FieldByName("OptionalObj"); inner.IsValid() {
			return inner.Interface()
		}
	}
	return obj
}

// stampDeleted does to a copy of obj what the API server does to an object with finalizers.
func stampDeleted[O client.Object](obj O) O {
	if obj.GetDeletionTimestamp() != nil {
		return obj
	}
	deleted, now := obj.DeepCopyObject().(O), metav1.Now()
	deleted.SetDeletionTimestamp(&now)
	if generation := deleted.GetGeneration(); generation > 0 {
		deleted.SetGeneration(generation + 1)
	}
	return deleted
}

// wasReplaced reports whether an update hides a deletion and a creation.
func wasReplaced(before, after client.Object) bool {
	return !object.IsNil(before) && !object.IsNil(after) && before.GetUID() != after.GetUID()
}

func normalizingHandler[O client.Object](next handler.TypedEventHandler[O, reconcile.Request], handles func(client.Object) bool) handler.TypedEventHandler[O, reconcile.Request] {
	if next == nil {
		return handler.TypedFuncs[O, reconcile.Request]{}
	}
	return handler.TypedFuncs[O, reconcile.Request]{
		CreateFunc:  next.Create,
		GenericFunc: next.Generic,
		UpdateFunc: func(ctx context.Context, e event.TypedUpdateEvent[O], queue object.Queue) {
			if !handles(e.ObjectOld) || !wasReplaced(e.ObjectOld, e.ObjectNew) {
				next.Update(ctx, e, queue)
				return
			}
			next.Delete(ctx, event.TypedDeleteEvent[O]{Object: stampDeleted(e.ObjectOld), DeleteStateUnknown: true}, queue)
			next.Create(ctx, event.TypedCreateEvent[O]{Object: e.ObjectNew}, queue)
		},
		DeleteFunc: func(ctx context.Context, e event.TypedDeleteEvent[O], queue object.Queue) {
			if handles(e.Object) {
				e.Object = stampDeleted(e.Object)
			}
			next.Delete(ctx, e, queue)
		},
	}
}

func normalizingPredicate[O client.Object](next predicate.TypedPredicate[O], handles func(client.Object) bool) predicate.TypedPredicate[O] {
	if next == nil {
		return predicate.TypedFuncs[O]{}
	}
	return predicate.TypedFuncs[O]{
		CreateFunc:  next.Create,
		GenericFunc: next.Generic,
		UpdateFunc: func(e event.TypedUpdateEvent[O]) bool {
			if !handles(e.ObjectOld) || !wasReplaced(e.ObjectOld, e.ObjectNew) {
				return next.Update(e)
			}
			deleted := next.Delete(event.TypedDeleteEvent[O]{Object: stampDeleted(e.ObjectOld), DeleteStateUnknown: true})
			created := next.Create(event.TypedCreateEvent[O]{Object: e.ObjectNew})
			return deleted || created || next.Update(e)
		},
		DeleteFunc: func(e event.TypedDeleteEvent[O]) bool {
			if handles(e.Object) {
				e.Object = stampDeleted(e.Object)
			}
			return next.Delete(e)
		},
	}
}

func forcingPredicate[O client.Object](next predicate.TypedPredicate[O]) predicate.TypedPredicate[O] {
	if next == nil {
		return predicate.TypedFuncs[O]{}
	}
	forced := func(kind object.EventKind, before, after O) bool {
		return object.IsNil(before) || object.IsNil(after) || object.IsDeletion(kind, before, after)
	}
	return predicate.TypedFuncs[O]{
		DeleteFunc: func(event.TypedDeleteEvent[O]) bool { return true },
		CreateFunc: func(e event.TypedCreateEvent[O]) bool {
			return forced(object.EventCreate, e.Object, e.Object) || next.Create(e)
		},
		GenericFunc: func(e event.TypedGenericEvent[O]) bool {
			return forced(object.EventGeneric, e.Object, e.Object) || next.Generic(e)
		},
		UpdateFunc: func(e event.TypedUpdateEvent[O]) bool {
			return forced(object.UpdateKind(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew) || next.Update(e)
		},
	}
}
