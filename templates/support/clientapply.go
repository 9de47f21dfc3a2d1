package support

//support:needs controllerclient

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// withApply adds Apply to c, with the parameter types C and O that the client's own has.
func withApply[C, O any](c *observedClient, apply func(context.Context, C, ...O) error) client.Client {
	return any(applyingClient[C, O]{c, apply}).(client.Client)
}

type applyingClient[C, O any] struct {
	*observedClient
	apply func(context.Context, C, ...O) error
}

func (c applyingClient[C, O]) Apply(ctx context.Context, configuration C, opts ...O) error {
	return observeApply(ctx, c.observedClient, "", configuration, func() error { return c.apply(ctx, configuration, opts...) })
}

func withSubResourceApply[C, O any](s *observedSubResource, apply func(context.Context, C, ...O) error) client.SubResourceClient {
	return any(applyingSubResource[C, O]{s, apply}).(client.SubResourceClient)
}

type applyingSubResource[C, O any] struct {
	*observedSubResource
	apply func(context.Context, C, ...O) error
}

func (s applyingSubResource[C, O]) Apply(ctx context.Context, configuration C, opts ...O) error {
	return observeApply(ctx, s.client, s.name, configuration, func() error { return s.apply(ctx, configuration, opts...) })
}

// observeApply shows Audit an apply configuration as the metadata of its object.
func observeApply[C any](ctx context.Context, c *observedClient, subResource string, configuration C, apply func() error) error {
	if c.auditIn(ctx) == nil {
		return apply()
	}
	obj := &metav1.PartialObjectMetadata{}
	readMetadata := func() {
		// The client itself refuses a configuration that has no JSON form.
		if text, err := json.Marshal(configuration); err == nil {
			_ = json.Unmarshal(text, obj)
		}
	}
	readMetadata()
	return c.write(ctx, "apply", subResource, obj, func() error {
		defer readMetadata() // The answer is written into the configuration.
		return apply()
	})
}
