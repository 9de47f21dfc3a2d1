package cacheplan

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// labelCheckingClient notices a write that leaves a child without the label. No watch
// would report it, and a reconciler that lists its children would create it again.
type labelCheckingClient struct {
	client.Client
	plan  Plan
	cache client.Reader
}

func (c labelCheckingClient) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	return c.checkWrite(ctx, obj, c.Client.Create(ctx, obj, opts...))
}

func (c labelCheckingClient) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return c.checkWrite(ctx, obj, c.Client.Update(ctx, obj, opts...))
}

func (c labelCheckingClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.checkWrite(ctx, obj, c.Client.Patch(ctx, obj, patch, opts...))
}

func (c labelCheckingClient) checkApply(ctx context.Context, content func() *unstructured.Unstructured, apply func() error) error {
	err := apply()
	return c.checkWrite(ctx, content(), err)
}

// checkWrite looks at the answer to a write, and returns that write's error.
func (c labelCheckingClient) checkWrite(ctx context.Context, obj client.Object, writeErr error) error {
	if writeErr != nil || c.plan.label.isOn(obj) {
		return writeErr
	}
	gvk, _ := c.GroupVersionKindFor(obj) // The write has found it.
	at := slices.IndexFunc(c.plan.chains, func(chain owns.Chain) bool {
		return chain[0].Child.GVK == gvk && c.plan.label.narrows(chain[0].Child) && len(chain[0].AppendOwners(nil, obj)) > 0
	})
	if at < 0 {
		return nil
	}
	key := client.ObjectKeyFromObject(obj)
	narrowed, hasRoster := c.cache.(*narrowedCache)
	known := hasRoster && narrowed.kinds[gvk] != nil && narrowed.kinds[gvk].roster.has(key)
	// A Get that finds a child on the API server puts it on the roster, under the owners that it has now.
	err := client.IgnoreNotFound(c.cache.Get(ctx, key, c.plan.watchedForm(c.plan.chains[at][0].Child).New()))
	if !known || err != nil {
		object.Log(ctx).Error(errors.Join(errors.New("the label "+c.plan.label.String()+" is missing"), err),
			"A child was written without the cache's label, so its changes wake no owner; set its owner with SetOwner", "kind", gvk.Kind, "object", key)
	}
	return nil
}
