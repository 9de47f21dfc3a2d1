package support

//support:needs event keys queue retry

import (
	"context"
	"fmt"
	"time"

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
	// find appends the objects to wake for obj. It returns those that it found even if it fails.
	find func(ctx context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error)
	// stateOf spells what find depends on, besides the object's name. A flood of
	// events in one state leaves one retry. It may be nil.
	stateOf func(client.Object) string
	delay   time.Duration

	// retries takes over a find that failed. Without it, a failure is only logged.
	retries *retryLoop
	// explain is told of an event before the requests that it causes are enqueued.
	explain eventExplainer
}

// eventExplainer learns that an event is about to enqueue keys.
type eventExplainer func(kind EventKind, before, after client.Object, keys []types.NamespacedName)

// route wakes whatever before or after leads to. Events with one object pass it as both.
func (r *eventRouter) route(ctx context.Context, kind EventKind, before, after client.Object, queue requestQueue) {
	keys := make([]types.NamespacedName, 0, 2)
	for i, obj := range [...]client.Object{before, after} {
		if isNilObject(obj) || i > 0 && before == after {
			continue
		}
		var err error
		if keys, err = r.find(ctx, obj, keys); err != nil {
			r.retry(ctx, kind, obj, queue, err)
		}
	}
	r.enqueue(kind, before, after, keys, queue)
}

func (r *eventRouter) enqueue(kind EventKind, before, after client.Object, keys []types.NamespacedName, queue requestQueue) {
	if keys = withoutRepeats(keys); r.explain != nil && len(keys) > 0 {
		r.explain(kind, before, after, keys)
	}
	for _, key := range keys {
		if r.delay > 0 {
			queue.AddAfter(reconcile.Request{NamespacedName: key}, r.delay)
		} else {
			queue.Add(reconcile.Request{NamespacedName: key})
		}
	}
}

// retry has the lookup for one state of an object repeated, whatever states follow it.
func (r *eventRouter) retry(ctx context.Context, kind EventKind, obj client.Object, queue requestQueue, cause error) {
	if r.retries == nil {
		r.logFailure(ctx, obj, cause, "Failed to map an event to reconcile requests, so it is lost; a Source would retry")
		return
	}
	state := fmt.Sprintf("%p %s ", r, client.ObjectKeyFromObject(obj))
	if r.stateOf != nil {
		state += r.stateOf(obj)
	}
	if r.retries.add(state, func(ctx context.Context) error {
		keys, err := r.find(ctx, obj, nil)
		r.enqueue(kind, obj, obj, keys, queue)
		return err
	}) {
		r.logFailure(ctx, obj, cause, "Failed to map an event to reconcile requests; retrying")
	}
}

func (r *eventRouter) logFailure(ctx context.Context, obj client.Object, cause error, message string) {
	logf.FromContext(ctx).WithName("predicate-gen").Error(cause, message, "kind", r.kind.gvk.Kind, "object", client.ObjectKeyFromObject(obj))
}

// mapFunc returns find as controller-runtime's type, which cannot fail.
func (r *eventRouter) mapFunc() handler.MapFunc {
	return func(ctx context.Context, obj client.Object) (requests []reconcile.Request) {
		if isNilObject(obj) {
			return nil
		}
		keys, err := r.find(ctx, obj, nil)
		if err != nil {
			r.retry(ctx, EventGeneric, obj, nil, err)
		}
		for _, key := range withoutRepeats(keys) {
			requests = append(requests, reconcile.Request{NamespacedName: key})
		}
		return requests
	}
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
