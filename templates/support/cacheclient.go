package support

//support:needs cacheplan

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// labelCheckingClient notices a child that is created without the label. No watch
// would report it, and a reconciler that lists its children would create it again.
type labelCheckingClient struct {
	client.Client
	plan  CachePlan
	cache client.Reader
}

func (c labelCheckingClient) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	if err := c.Client.Create(ctx, obj, opts...); err != nil || c.plan.label.isOn(obj) {
		return err
	}
	gvk, _ := c.GroupVersionKindFor(obj) // Create has found it.
	at := slices.IndexFunc(c.plan.chains, func(chain ownerChain) bool {
		return chain[0].child.gvk == gvk && c.plan.label.narrows(chain[0].child) && len(chain[0].appendOwners(nil, obj)) > 0
	})
	if at < 0 {
		return nil
	}
	// A Get that finds a child on the API server puts it on the cache's roster.
	key := client.ObjectKeyFromObject(obj)
	err := c.cache.Get(ctx, key, c.plan.watchedForm(c.plan.chains[at][0].child).newObject())
	logf.FromContext(ctx).WithName("predicate-gen").Error(errors.Join(errors.New("the label "+c.plan.label.String()+" is missing"), client.IgnoreNotFound(err)),
		"A child was created without the cache's label, so its changes wake no owner; set its owner with SetOwner", "kind", gvk.Kind, "object", key)
	return nil
}
