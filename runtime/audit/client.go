package audit

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
)

// observedReader shows Audit each read after it has happened.
type observedReader struct {
	observer *observer
	inner    client.Reader
}

func (r observedReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return r.got(ctx, key, obj, true, r.inner.Get(ctx, key, obj, opts...))
}

func (r observedReader) GetPart(ctx context.Context, obj client.Object, get func() error) error {
	return r.got(ctx, client.ObjectKeyFromObject(obj), obj, false, get())
}

// got returns the error of a Get. fills says that it read into obj, which it does not for a subresource.
func (r observedReader) got(ctx context.Context, key client.ObjectKey, obj client.Object, fills bool, err error) error {
	if scope := r.observer.scopeIn(ctx); scope != nil && client.IgnoreNotFound(err) == nil {
		scope.audit.got(ctx, scope.types.Of(obj), key, obj, fills && err == nil)
	}
	return err
}

func (r observedReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	err := r.inner.List(ctx, list, opts...)
	if scope := r.observer.scopeIn(ctx); scope != nil && err == nil {
		scope.audit.listed(scope.types.Of(list), (&client.ListOptions{}).ApplyOptions(opts))
	}
	return err
}

// observedClient shows Audit each write.
type observedClient struct {
	client.Client
	observer *observer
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
	if audit := c.auditIn(ctx); audit != nil && !object.IsNil(obj) {
		return audit.deleteAll(ctx, c.Client, obj, (&client.DeleteAllOfOptions{}).ApplyOptions(opts), deleteAll)
	}
	return deleteAll()
}

func (c *observedClient) Status() client.SubResourceWriter {
	if c.observer.audit.Load() == nil {
		return c.Client.Status()
	}
	return c.wrapSubResource("status", c.Client.Status(), nil)
}

func (c *observedClient) SubResource(name string) client.SubResourceClient {
	inner := c.Client.SubResource(name)
	if c.observer.setup.Load() != nil && c.observer.audit.Load() == nil {
		return inner
	}
	return c.wrapSubResource(name, inner, inner)
}

func (c *observedClient) wrapSubResource(name string, writer client.SubResourceWriter, reader client.SubResourceReader) client.SubResourceClient {
	return observe.WithSubResourceApply(&observedSubResource{writer, reader, c, name}, writer, c.observeApply(name))
}

func (c *observedClient) auditIn(ctx context.Context) *auditedReconcile {
	if scope := c.observer.scopeIn(ctx); scope != nil {
		return scope.audit
	}
	return nil
}

func (c *observedClient) write(ctx context.Context, verb, subResource string, obj client.Object, do func() error) error {
	if audit := c.auditIn(ctx); audit != nil && !object.IsNil(obj) {
		return audit.write(ctx, c.Client, auditedWrite{verb, subResource, obj}, do)
	}
	return do()
}

// observeApply shows Audit an apply configuration as the metadata of its object.
func (c *observedClient) observeApply(subResource string) observe.ApplyObserver {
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
