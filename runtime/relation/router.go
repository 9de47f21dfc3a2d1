package relation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Router turns the events of one kind into reconcile requests.
type Router struct {
	Kind *object.Kind
	// Find appends the objects to wake for obj. It returns those that it found even if it fails.
	Find func(ctx context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error)
	// Same reports whether Find gives two versions of an object one answer, so that an update needs one lookup. It may be nil.
	Same func(before, after client.Object) bool
	// StateOf spells what Find depends on, besides the object's name. A flood of
	// events in one state leaves one retry. It may be nil.
	StateOf func(client.Object) string
	Delay   time.Duration
	// Explain is told of an event before the requests that it causes are enqueued. It may be nil.
	Explain func(kind object.EventKind, before, after client.Object, keys []types.NamespacedName)

	// retries takes over a Find that failed. Without it, a failure is only logged.
	retries *retryLoop
}

// route wakes whatever before or after leads to. Events with one object pass it as both.
func (r *Router) route(ctx context.Context, kind object.EventKind, before, after client.Object, queue object.Queue) {
	var keys []types.NamespacedName
	once := before == after || r.Same != nil && !object.IsNil(before) && !object.IsNil(after) && r.Same(before, after)
	for i, obj := range [...]client.Object{before, after} {
		if object.IsNil(obj) || once && i == 0 {
			continue
		}
		var err error
		if keys, err = r.Find(ctx, obj, slices.Grow(keys, 2-i)); err != nil {
			r.retry(ctx, kind, obj, queue, err)
		}
	}
	r.enqueue(kind, before, after, keys, queue)
}

func (r *Router) enqueue(kind object.EventKind, before, after client.Object, keys []types.NamespacedName, queue object.Queue) {
	if keys = object.Distinct(keys); r.Explain != nil && len(keys) > 0 {
		r.Explain(kind, before, after, keys)
	}
	for _, key := range keys {
		if r.Delay > 0 {
			queue.AddAfter(reconcile.Request{NamespacedName: key}, r.Delay)
		} else {
			queue.Add(reconcile.Request{NamespacedName: key})
		}
	}
}

// retry has the lookup for one state of an object repeated, whatever states follow it.
func (r *Router) retry(ctx context.Context, kind object.EventKind, obj client.Object, queue object.Queue, cause error) {
	log := object.Log(ctx).WithValues("kind", r.Kind.GVK.Kind, "object", client.ObjectKeyFromObject(obj))
	if r.retries == nil {
		log.Error(cause, "Failed to map an event to reconcile requests, so it is lost; a Source would retry")
		return
	}
	state := fmt.Sprintf("%p %s ", r, client.ObjectKeyFromObject(obj))
	if r.StateOf != nil {
		state += r.StateOf(obj)
	}
	if r.retries.add(state, func(ctx context.Context) error {
		keys, err := r.Find(ctx, obj, nil)
		r.enqueue(kind, obj, obj, keys, queue)
		return err
	}) {
		log.Error(cause, "Failed to map an event to reconcile requests; retrying")
	}
}

// mapFunc is Find as a handler.MapFunc, which cannot fail.
func (r *Router) mapFunc(ctx context.Context, obj client.Object) (requests []reconcile.Request) {
	if object.IsNil(obj) {
		return nil
	}
	keys, err := r.Find(ctx, obj, nil)
	if err != nil {
		r.retry(ctx, object.EventGeneric, obj, nil, err)
	}
	for _, key := range object.Distinct(keys) {
		requests = append(requests, reconcile.Request{NamespacedName: key})
	}
	return requests
}

// routingHandler builds on TypedFuncs, which gives the start-up list and
// resyncs a low priority where the queue has priorities.
type routingHandler[O client.Object] struct {
	handler.TypedFuncs[O, reconcile.Request]
	router *Router
}

// NewHandler returns the handler that gives each event to router.
func NewHandler[O client.Object](router *Router) handler.TypedEventHandler[O, reconcile.Request] {
	return &routingHandler[O]{router: router, TypedFuncs: handler.TypedFuncs[O, reconcile.Request]{
		CreateFunc: func(ctx context.Context, e event.TypedCreateEvent[O], queue object.Queue) {
			router.route(ctx, object.EventCreate, e.Object, e.Object, queue)
		},
		UpdateFunc: func(ctx context.Context, e event.TypedUpdateEvent[O], queue object.Queue) {
			router.route(ctx, object.EventResync, e.ObjectOld, e.ObjectNew, queue)
		},
		DeleteFunc: func(ctx context.Context, e event.TypedDeleteEvent[O], queue object.Queue) {
			router.route(ctx, object.EventDelete, e.Object, e.Object, queue)
		},
		GenericFunc: func(ctx context.Context, e event.TypedGenericEvent[O], queue object.Queue) {
			router.route(ctx, object.EventGeneric, e.Object, e.Object, queue)
		},
	}}
}

// Update sends only resyncs through TypedFuncs: a write keeps the default
// priority, and TypedFuncs costs more than the routing does.
func (h *routingHandler[O]) Update(ctx context.Context, e event.TypedUpdateEvent[O], queue object.Queue) {
	if object.UpdateKind(e.ObjectOld, e.ObjectNew) == object.EventResync {
		h.TypedFuncs.Update(ctx, e, queue)
		return
	}
	h.router.route(ctx, object.EventUpdate, e.ObjectOld, e.ObjectNew, queue)
}
