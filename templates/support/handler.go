package support

//support:needs event queue ownerlink

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// eventRouter turns the events of one kind into reconcile requests.
type eventRouter struct {
	kind *objectKind
	// find appends the objects to wake for obj, unless they are in keys
	// already. It returns those that it found even if it fails.
	find func(ctx context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error)
	// retry takes over a find that failed. Without it, a failure is only logged.
	retry func(key string, attempt func(context.Context) error)
	// explain is told of an event before the requests that it causes are queued.
	explain eventExplainer
}

// eventExplainer learns that an event is about to queue keys.
type eventExplainer func(kind EventKind, before, after client.Object, keys []types.NamespacedName)

// route wakes whatever before or after leads to. Events with one object pass it as both.
func (r *eventRouter) route(ctx context.Context, kind EventKind, before, after client.Object, queue requestQueue) {
	err := r.tryRoute(ctx, kind, before, after, queue)
	if err == nil {
		return
	}
	obj := after
	if isNilObject(obj) {
		obj = before
	}
	log := logf.FromContext(ctx).WithName("predicate-gen").WithValues("kind", r.kind.gvk.Kind, "object", client.ObjectKeyFromObject(obj))
	if r.retry == nil {
		log.Error(err, "Cannot tell whom an event concerns, so it is lost; a Source would retry")
		return
	}
	log.Error(err, "Cannot tell whom an event concerns; retrying")
	r.retry(r.kind.gvk.String()+routeKey(before)+routeKey(after), func(ctx context.Context) error {
		return r.tryRoute(ctx, kind, before, after, queue)
	})
}

func (r *eventRouter) tryRoute(ctx context.Context, kind EventKind, before, after client.Object, queue requestQueue) (failure error) {
	var keys []types.NamespacedName
	for i, obj := range [...]client.Object{before, after} {
		if isNilObject(obj) || i > 0 && before == after {
			continue
		}
		var err error
		if keys, err = r.find(ctx, obj, keys); err != nil {
			failure = err
		}
	}
	if r.explain != nil && len(keys) > 0 {
		r.explain(kind, before, after, keys)
	}
	for _, key := range keys {
		queue.Add(reconcile.Request{NamespacedName: key})
	}
	return failure
}

// routeKey spells what a failed find can depend on, so that a flood of events
// for one object leaves one retry.
func routeKey(obj client.Object) string {
	if isNilObject(obj) {
		return " none"
	}
	key := " " + client.ObjectKeyFromObject(obj).String()
	for _, ref := range obj.GetOwnerReferences() {
		key += fmt.Sprint(" ", ref.APIVersion, ref.Kind, ref.Name, ref.UID, isControllerRef(&ref))
	}
	return key
}

func appendDistinct[V comparable](values []V, value V) []V {
	if slices.Contains(values, value) {
		return values
	}
	return append(values, value)
}

// routingHandler builds on TypedFuncs, which gives the start-up list and
// resyncs a low priority where the queue has priorities.
type routingHandler[O client.Object] struct {
	handler.TypedFuncs[O, reconcile.Request]
	router *eventRouter
}

func newRoutingHandler[O client.Object](router *eventRouter) handler.TypedEventHandler[O, reconcile.Request] {
	return &routingHandler[O]{router: router, TypedFuncs: handler.TypedFuncs[O, reconcile.Request]{
		CreateFunc: func(ctx context.Context, e event.TypedCreateEvent[O], queue requestQueue) {
			router.route(ctx, EventCreate, e.Object, e.Object, queue)
		},
		UpdateFunc: func(ctx context.Context, e event.TypedUpdateEvent[O], queue requestQueue) {
			router.route(ctx, EventResync, e.ObjectOld, e.ObjectNew, queue)
		},
		DeleteFunc: func(ctx context.Context, e event.TypedDeleteEvent[O], queue requestQueue) {
			router.route(ctx, EventDelete, e.Object, e.Object, queue)
		},
		GenericFunc: func(ctx context.Context, e event.TypedGenericEvent[O], queue requestQueue) {
			router.route(ctx, EventGeneric, e.Object, e.Object, queue)
		},
	}}
}

// Update sends only resyncs through TypedFuncs: a write keeps the default
// priority, and TypedFuncs costs more than the routing does.
func (h *routingHandler[O]) Update(ctx context.Context, e event.TypedUpdateEvent[O], queue requestQueue) {
	if updateKind(e.ObjectOld, e.ObjectNew) == EventResync {
		h.TypedFuncs.Update(ctx, e, queue)
		return
	}
	h.router.route(ctx, EventUpdate, e.ObjectOld, e.ObjectNew, queue)
}
