package reads

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/controller"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
	"github.com/predicategen/predicate-gen/runtime/relation"
	"github.com/predicategen/predicate-gen/runtime/whole"
)

// observer subscribes each reconcile to what it is about to read.
type observer struct {
	types observe.Types
	// hasClient says that Client or Reader was called.
	hasClient atomic.Bool
	wired     atomic.Pointer[wired]

	mu      sync.RWMutex
	running map[*reconcile.Request]bool
}

// wired is a controller's watches, and the table of each one that goes by reads.
type wired struct {
	setup  *controller.Setup
	tables []*table
}

// Observe returns what a controller needs for its +kube:reads markers.
func Observe() controller.Observer {
	o := &observer{running: map[*reconcile.Request]bool{}}
	o.wired.Store(&wired{})
	return o
}

func (o *observer) Client(inner client.Client) client.Client {
	o.hasClient.Store(true)
	o.types.Learn(inner.Scheme())
	return observe.Client(inner, reader{o, inner})
}

func (o *observer) Reader(inner client.Reader) client.Reader {
	o.hasClient.Store(true)
	return observe.Reader(inner, reader{o, inner})
}

func (o *observer) SetUp(setup *controller.Setup) {
	if setup.Manager != nil {
		o.types.Learn(setup.Manager.GetScheme())
	}
	w := &wired{setup: setup}
	for _, watches := range setup.Sources {
		if t, ok := watches.Subscriptions.(*table); ok {
			w.tables, watches.Starting = append(w.tables, t), func(queue object.Queue) error { return cmp.Or(o.check(w), setup.Starting(queue)) }
		}
	}
	setup.Deleted = func(key types.NamespacedName) {
		for _, t := range w.tables {
			t.forget(key, func() bool { return setup.IsGone(context.Background(), key) })
		}
	}
	o.wired.Store(w)
}

// check refuses to start a watch that no read would reach.
func (o *observer) check(w *wired) error {
	switch {
	case o.wired.Load() != w:
		return errors.New("the controller was set up again, so this watch would lose every event; call only one of Complete, Builder and Sources, and only once")
	case !o.hasClient.Load():
		return errors.New("the controller cannot see what Reconcile reads, so every event would be lost; give Reconcile a client from the controller's Client or Reader")
	case !w.setup.SeesReconciles():
		return errors.New("the controller cannot see which reconcile reads, so every event would be lost; wrap the reconciler in the controller's WithCauses")
	default:
		return nil
	}
}

func (o *observer) Reconcile(ctx context.Context, request reconcile.Request, next reconcile.Reconciler) (reconcile.Result, error) {
	w, key := o.wired.Load(), request.NamespacedName
	succeeded := false // It stays so after a panic.
	for _, t := range w.tables {
		t.begin(key)
		defer func() {
			t.finish(key, succeeded)
			// A child's event can have a deleted subject reconciled, and that may read again.
			t.forget(key, func() bool { return w.setup.IsGone(ctx, key) })
		}()
	}
	o.mu.Lock()
	o.running[&request] = true
	o.mu.Unlock()
	defer func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.running, &request)
	}()

	result, err := next.Reconcile(context.WithValue(ctx, o, &request), request)
	succeeded = err == nil
	return result, err
}

// subscribe calls do for the request that ctx belongs to, and each table of the kind that is read.
// A read with any other context may be for any request that is being reconciled.
// It returns the table of a kind that is read as its Go type and watched in another form, or nil.
func (o *observer) subscribe(ctx context.Context, read runtime.Object, do func(*table, types.NamespacedName)) (partial *table) {
	own, _ := ctx.Value(o).(*reconcile.Request)
	readType := o.types.Of(read)
	o.mu.RLock()
	defer o.mu.RUnlock()
	for _, t := range o.wired.Load().tables {
		if !o.types.IsKind(readType, t.target.Kind) {
			continue
		}
		if typed := t.target.Typed(); t.target.Watched() != typed && readType.Go == reflect.TypeOf(typed.Object).Elem() {
			partial = t
		}
		if o.running[own] {
			do(t, own.NamespacedName)
			continue
		}
		for request := range o.running {
			do(t, request.NamespacedName)
		}
	}
	return partial
}

// reader subscribes before it reads, so that no change can fall between the two.
type reader struct {
	*observer
	inner client.Reader
}

func (r reader) GetPart(ctx context.Context, obj client.Object, get func() error) error {
	r.subscribe(ctx, obj, func(t *table, request types.NamespacedName) { t.willGet(request, client.ObjectKeyFromObject(obj)) })
	return get()
}

func (r reader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	partial := r.subscribe(ctx, obj, func(t *table, request types.NamespacedName) { t.willGet(request, key) })
	if partial == nil {
		return r.inner.Get(ctx, key, obj, opts...)
	}
	var last error
	found, err := relation.Read[client.Object](ctx, partial.target, r.inner, key.Namespace, func(form *object.Kind) ([]client.Object, error) {
		read := form.New()
		if last = r.inner.Get(ctx, key, read, opts...); last != nil {
			return nil, client.IgnoreNotFound(last)
		}
		return []client.Object{read}, nil
	})
	if err != nil || len(found) == 0 {
		return cmp.Or(err, last)
	}
	reflect.ValueOf(obj).Elem().Set(reflect.ValueOf(found[0]).Elem())
	return nil
}

func (r reader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	options := (&client.ListOptions{}).ApplyOptions(opts)
	partial := r.subscribe(ctx, list, func(t *table, request types.NamespacedName) { t.willList(request, opts) })
	if partial == nil {
		return r.inner.List(ctx, list, opts...)
	}
	target := partial.target
	typed := &object.Kind{GVK: target.GVK, Object: target.Typed().Object, List: list}
	// The API server has no index of the cache's, and its pages are not the cache's.
	if options.FieldSelector != nil || options.Limit > 0 {
		if err := whole.Await(ctx, r.inner, target.Watched(), typed, options.Namespace); err != nil {
			return err
		}
		return r.inner.List(ctx, list, opts...)
	}
	if target.MetadataOnly {
		target.Kind = typed
	}
	found, err := relation.Read[client.Object](ctx, target, r.inner, options.Namespace, func(form *object.Kind) ([]client.Object, error) {
		return index.ListObjects[client.Object](ctx, r.inner, form, opts...)
	})
	if err != nil {
		return err
	}
	items := make([]runtime.Object, len(found))
	for i, obj := range found {
		items[i] = obj
	}
	return apimeta.SetList(list, items)
}
