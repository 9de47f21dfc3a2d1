package audit

import (
	"context"
	"runtime"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
)

// Client returns a client for Reconcile, through which Audit sees what it reads and writes.
func (a *Auditor) Client(inner client.Client) client.Client {
	if inner == nil {
		return nil
	}
	a.hasClient.Store(true)
	a.types.Learn(inner.Scheme())
	observed := &observedClient{observe.Client(inner, observedReader{a, inner}), a, inner}
	return observe.WithApply(observed, inner, observed.observeApply(""))
}

// Reader is Client for a reader, such as mgr.GetAPIReader().
func (a *Auditor) Reader(inner client.Reader) client.Reader {
	if inner == nil {
		return nil
	}
	a.hasClient.Store(true)
	return observe.Reader(inner, observedReader{a, inner})
}

// runOf returns the reconcile that makes a call, or nil. It may end before the call does. A call without a running reconcile's
// context counts if it is on a reconcile's goroutine, and only one runs. If several do, the summary tells of the call.
func (a *Auditor) runOf(ctx context.Context) *run {
	if !a.on.Load() {
		return nil
	}
	if current, ok := ctx.Value(a).(*run); ok && !current.ended.Load() {
		return current
	}
	if !isInReconcile() {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for only := range a.running {
		if len(a.running) == 1 {
			return only
		}
		a.ledger.strayCalls = true
	}
	return nil
}

func isInReconcile() bool {
	var callers [128]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasSuffix(frame.Function, "/audit.(*Auditor).reconcile") {
			return true
		}
	}
	return false
}

// observedReader shows Audit each read after it has happened.
type observedReader struct {
	auditor *Auditor
	inner   client.Reader
}

func (r observedReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	current := r.auditor.runThrough(ctx, r.inner)
	if current == nil || object.IsNil(obj) {
		return r.inner.Get(ctx, key, obj, opts...)
	}
	id := r.auditor.idOf(obj, key) // A read may clear the kind of a metadata-only object.
	err := r.inner.Get(ctx, key, obj, opts...)
	switch {
	case err == nil:
		hideProbe(obj)
		id.key = client.ObjectKeyFromObject(obj)
		r.auditor.got(current, id, sight{version: obj.GetResourceVersion()}, obj)
	case apierrors.IsNotFound(err):
		r.auditor.got(current, id, sight{missing: true}, nil)
	}
	return err
}

func (r observedReader) GetPart(ctx context.Context, obj client.Object, get func() error) error {
	err := get()
	if current := r.auditor.runThrough(ctx, r.inner); current != nil && client.IgnoreNotFound(err) == nil {
		r.auditor.got(current, r.auditor.idOf(obj, client.ObjectKeyFromObject(obj)), sight{}, nil)
	}
	return err
}

func (r observedReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	current := r.auditor.runThrough(ctx, r.inner)
	if current == nil || list == nil {
		return r.inner.List(ctx, list, opts...)
	}
	kind, stated := r.auditor.types.Of(list).GVK, list.GetObjectKind().GroupVersionKind()
	err := r.inner.List(ctx, list, opts...)
	if err == nil {
		for _, item := range itemsOf(list) {
			hideProbe(item)
		}
		r.auditor.listed(current, kind, list, opts, func() repeater { return repeaterOf(r.inner, list, stated, slices.Clone(opts)) })
	}
	return err
}

// idOf names the object of obj's kind that a key leads to. A client ignores the namespace of a cluster-scoped kind.
func (a *Auditor) idOf(obj client.Object, key client.ObjectKey) objectID {
	id := objectID{a.types.Of(obj).GVK, key}
	if key.Namespace != "" && a.cluster.Load().isClusterScoped(id.kind) {
		id.key.Namespace = ""
	}
	return id
}

func (a *Auditor) got(current *run, id objectID, seen sight, body client.Object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case current.ended.Load() || id.key.Name == "" || id.key.Name == index.ImpossibleName:
	case a.accepts(id.kind):
		current.glanceAt(id, seen)
	default:
		a.saw(current, id, seen, body).list = nil
	}
}

// observedClient shows Audit each write.
type observedClient struct {
	client.Client
	auditor *Auditor
	inner   client.Client
}

func (c *observedClient) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	return c.write(ctx, "create", "", obj, func() error { return c.Client.Create(ctx, obj, opts...) })
}

func (c *observedClient) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return c.write(ctx, "update", "", obj, func() error { return c.Client.Update(ctx, obj, opts...) })
}

func (c *observedClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.write(ctx, "patch", "", obj, func() error { return c.Client.Patch(ctx, obj, patch, opts...) })
}

func (c *observedClient) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	return c.write(ctx, "delete", "", obj, func() error { return c.Client.Delete(ctx, obj, opts...) })
}

func (c *observedClient) DeleteAllOf(ctx context.Context, obj client.Object, opts ...client.DeleteAllOfOption) error {
	deleteAll := func() error { return c.Client.DeleteAllOf(ctx, obj, opts...) }
	if current := c.auditor.runThrough(ctx, c.inner); current != nil && !object.IsNil(obj) {
		return c.auditor.deleteAll(ctx, current, c.inner, obj, (&client.DeleteAllOfOptions{}).ApplyOptions(opts), deleteAll)
	}
	return deleteAll()
}

func (c *observedClient) Status() client.SubResourceWriter {
	if !c.auditor.on.Load() {
		return c.Client.Status()
	}
	return c.wrapSubResource("status", c.Client.Status(), nil)
}

func (c *observedClient) SubResource(name string) client.SubResourceClient {
	inner := c.Client.SubResource(name)
	return c.wrapSubResource(name, inner, inner)
}

func (c *observedClient) wrapSubResource(name string, writer client.SubResourceWriter, reader client.SubResourceReader) client.SubResourceClient {
	return observe.WithSubResourceApply(&observedSubResource{writer, reader, c, name}, writer, c.observeApply(name))
}

func (c *observedClient) write(ctx context.Context, verb, subResource string, obj client.Object, do func() error) error {
	if current := c.auditor.runThrough(ctx, c.inner); current != nil && !object.IsNil(obj) {
		return c.auditor.write(ctx, current, c.inner, call{verb, subResource, obj}, do)
	}
	return do()
}

// observeApply shows Audit an apply configuration as an object.
func (c *observedClient) observeApply(subResource string) observe.ApplyObserver {
	return func(ctx context.Context, content func() *unstructured.Unstructured, apply func() error) error {
		current := c.auditor.runThrough(ctx, c.inner)
		if current == nil {
			return apply()
		}
		obj := content()
		return c.auditor.write(ctx, current, c.inner, call{"apply", subResource, obj}, func() error {
			defer func() { *obj = *content() }()
			return apply()
		})
	}
}

// observedSubResource is observedClient for a subresource.
type observedSubResource struct {
	client.SubResourceWriter
	client.SubResourceReader
	client *observedClient
	name   string
}

func (s *observedSubResource) Create(ctx context.Context, obj, subResource client.Object, opts ...client.SubResourceCreateOption) error {
	return s.client.write(ctx, "create", s.name, obj, func() error { return s.SubResourceWriter.Create(ctx, obj, subResource, opts...) })
}

func (s *observedSubResource) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	return s.client.write(ctx, "update", s.name, obj, func() error { return s.SubResourceWriter.Update(ctx, obj, opts...) })
}

func (s *observedSubResource) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
	return s.client.write(ctx, "patch", s.name, obj, func() error { return s.SubResourceWriter.Patch(ctx, obj, patch, opts...) })
}
