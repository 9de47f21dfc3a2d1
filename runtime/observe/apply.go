package observe

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// applyOfClient has the client's Apply method. Older versions of
// controller-runtime have none, nor the types that it takes. There the deeper
// method of missingApply takes its place, so this code compiles with both.
type applyOfClient struct {
	client.Client
	applyFallback
}

// applyOfSubResource is applyOfClient for a subresource.
type applyOfSubResource struct {
	client.SubResourceWriter
	applyFallback
}

type applyFallback struct {
	missingApply
}

type missingApply struct{}

func (missingApply) Apply(context.Context, missingApply, ...missingApply) error {
	return nil
}

// ApplyObserver runs apply. content returns the object as the configuration holds it.
// apply writes the answer into that, except on controller-runtime v0.22 and v0.23.
type ApplyObserver func(ctx context.Context, content func() *unstructured.Unstructured, apply func() error) error

// WithApply gives c an Apply that runs that of inner through observe.
func WithApply(c, inner client.Client, observe ApplyObserver) client.Client {
	return withApply(c, applyOfClient{Client: inner}.Apply, observe)
}

// WithSubResourceApply is WithApply for a subresource.
func WithSubResourceApply(s client.SubResourceClient, inner client.SubResourceWriter, observe ApplyObserver) client.SubResourceClient {
	return withSubResourceApply(s, applyOfSubResource{SubResourceWriter: inner}.Apply, observe)
}

// withApply gives c an Apply that runs through observe, with the parameter types C and O that the client's own has.
func withApply[C, O any](c client.Client, apply func(context.Context, C, ...O) error, observe ApplyObserver) client.Client {
	return any(&applyingClient[C, O]{c, apply, observe}).(client.Client)
}

type applyingClient[C, O any] struct {
	client.Client
	apply   func(context.Context, C, ...O) error
	observe ApplyObserver
}

func (c *applyingClient[C, O]) Apply(ctx context.Context, configuration C, opts ...O) error {
	return c.observe(ctx, appliedContent(configuration), func() error { return c.apply(ctx, configuration, opts...) })
}

func withSubResourceApply[C, O any](s client.SubResourceClient, apply func(context.Context, C, ...O) error, observe ApplyObserver) client.SubResourceClient {
	return any(&applyingSubResource[C, O]{s, apply, observe}).(client.SubResourceClient)
}

type applyingSubResource[C, O any] struct {
	client.SubResourceClient
	apply   func(context.Context, C, ...O) error
	observe ApplyObserver
}

func (s *applyingSubResource[C, O]) Apply(ctx context.Context, configuration C, opts ...O) error {
	return s.observe(ctx, appliedContent(configuration), func() error { return s.apply(ctx, configuration, opts...) })
}

func appliedContent[C any](configuration C) func() *unstructured.Unstructured {
	return func() *unstructured.Unstructured {
		obj := &unstructured.Unstructured{}
		// The client itself refuses a configuration that has no JSON form.
		if text, err := json.Marshal(configuration); err == nil {
			_ = json.Unmarshal(text, &obj.Object)
		}
		return obj
	}
}
