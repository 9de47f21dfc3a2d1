package support

//support:needs clientapply auditreads auditwrites objecttype

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (s *controllerState) wrapReader(inner client.Reader) client.Reader {
	if inner == nil {
		return nil
	}
	s.hasClient.Store(true)
	if _, isCache := inner.(cache.Informers); isCache {
		return observedCache{observedReader{s, inner}, inner.(cache.Informers)}
	}
	return observedReader{s, inner}
}

func (s *controllerState) wrapClient(inner client.Client) client.Client {
	if inner == nil {
		return nil
	}
	s.hasClient.Store(true)
	s.scheme.CompareAndSwap(nil, inner.Scheme())
	observed := &observedClient{inner, observedReader{s, inner}}
	return withApply(observed, applyOfClient{Client: inner}.Apply, observed.observeApply(""))
}

// observedReader shows each read to the subscriptions before it happens, and to Audit afterwards.
type observedReader struct {
	state *controllerState
	inner client.Reader
}

// observedCache is an observedReader that can still be told from a live reader.
type observedCache struct {
	observedReader
	cache.Informers
}

func (r observedReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return r.observeGet(ctx, key, obj, true, func() error { return r.inner.Get(ctx, key, obj, opts...) })
}

// observeGet runs get. fills says that it reads into obj, which it does not for a subresource.
func (r observedReader) observeGet(ctx context.Context, key client.ObjectKey, obj client.Object, fills bool, get func() error) error {
	scope := r.state.scopeIn(ctx)
	if scope == nil {
		return get()
	}
	t := r.state.typeOf(obj)
	for _, wiring := range scope.setup.wirings {
		if wiring.subscriptions != nil && r.state.isKind(t, wiring.watches[0].router.kind) {
			wiring.subscriptions.willGet(scope.request, key)
		}
	}
	err := get()
	if scope.audit != nil && client.IgnoreNotFound(err) == nil {
		scope.audit.got(ctx, t, key, obj, fills && err == nil)
	}
	return err
}

func (r observedReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	scope := r.state.scopeIn(ctx)
	if scope == nil {
		return r.inner.List(ctx, list, opts...)
	}
	t, options := r.state.typeOf(list), (&client.ListOptions{}).ApplyOptions(opts)
	for _, wiring := range scope.setup.wirings {
		if wiring.subscriptions != nil && r.state.isKind(t, wiring.watches[0].router.kind) {
			wiring.subscriptions.willList(scope.request, options)
		}
	}
	err := r.inner.List(ctx, list, opts...)
	if scope.audit != nil && err == nil {
		scope.audit.listed(t, options)
	}
	return err
}

// observedClient is an observedReader that also shows each write to Audit.
type observedClient struct {
	client.Client
	reader observedReader
}

func (c *observedClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return c.reader.Get(ctx, key, obj, opts...)
}

func (c *observedClient) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return c.reader.List(ctx, list, opts...)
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
	if audit := c.auditIn(ctx); audit != nil && !isNilObject(obj) {
		return audit.deleteAll(ctx, c.Client, obj, (&client.DeleteAllOfOptions{}).ApplyOptions(opts), deleteAll)
	}
	return deleteAll()
}

func (c *observedClient) Status() client.SubResourceWriter {
	if c.reader.state.audit.Load() == nil {
		return c.Client.Status()
	}
	return c.wrapSubResource("status", c.Client.Status(), nil)
}

func (c *observedClient) SubResource(name string) client.SubResourceClient {
	inner := c.Client.SubResource(name)
	if setup := c.reader.state.setup.Load(); setup != nil && !setup.subscribes && c.reader.state.audit.Load() == nil {
		return inner
	}
	return c.wrapSubResource(name, inner, inner)
}

func (c *observedClient) wrapSubResource(name string, writer client.SubResourceWriter, reader client.SubResourceReader) client.SubResourceClient {
	return withSubResourceApply(&observedSubResource{writer, reader, c, name}, applyOfSubResource{SubResourceWriter: writer}.Apply, c.observeApply(name))
}

func (c *observedClient) auditIn(ctx context.Context) *auditedReconcile {
	if scope := c.reader.state.scopeIn(ctx); scope != nil {
		return scope.audit
	}
	return nil
}

func (c *observedClient) write(ctx context.Context, verb, subResource string, obj client.Object, do func() error) error {
	if audit := c.auditIn(ctx); audit != nil && !isNilObject(obj) {
		return audit.write(ctx, c.Client, auditedWrite{verb, subResource, obj}, do)
	}
	return do()
}

// observeApply shows Audit an apply configuration as the metadata of its object.
func (c *observedClient) observeApply(subResource string) applyObserver {
	return func(ctx context.Context, metadata func() *metav1.PartialObjectMetadata, apply func() error) error {
		if c.auditIn(ctx) == nil {
			return apply()
		}
		obj := metadata()
		return c.write(ctx, "apply", subResource, obj, func() error {
			defer func() { *obj = *metadata() }()
			return apply()
		})
	}
}

// observedSubResource is observedClient for a subresource.
type observedSubResource struct {
	client.SubResourceWriter
	reader client.SubResourceReader
	client *observedClient
	name   string
}

func (s *observedSubResource) Get(ctx context.Context, obj, subResource client.Object, opts ...client.SubResourceGetOption) error {
	return s.client.reader.observeGet(ctx, client.ObjectKeyFromObject(obj), obj, false, func() error { return s.reader.Get(ctx, obj, subResource, opts...) })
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
