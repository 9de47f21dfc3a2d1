package ownership

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
)

// observer is a controller of Tenants that keeps what its last reconcile of
// each saw. It writes nothing and never requeues, so a lost event leaves it wrong.
type observer struct {
	mu   sync.Mutex
	seen map[types.NamespacedName][]string
}

func observe(t *testing.T, mgr manager.Manager, look func(context.Context, *tenancyv1.Tenant) ([]string, error), sources ...source.Source) *observer {
	o := &observer{seen: map[types.NamespacedName][]string{}}
	controller := builder.ControllerManagedBy(mgr).For(&tenancyv1.Tenant{})
	for _, src := range sources {
		controller = controller.WatchesRawSource(src)
	}
	must(t, controller.Complete(reconcile.AsReconciler(mgr.GetClient(), objectReconciler(func(ctx context.Context, tenant *tenancyv1.Tenant) {
		seen, err := look(ctx, tenant)
		if err != nil {
			seen = []string{err.Error()}
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		o.seen[client.ObjectKeyFromObject(tenant)] = seen
	}))))
	return o
}

type objectReconciler func(context.Context, *tenancyv1.Tenant)

func (f objectReconciler) Reconcile(ctx context.Context, tenant *tenancyv1.Tenant) (reconcile.Result, error) {
	f(ctx, tenant)
	return reconcile.Result{}, nil
}

// lastSaw returns an error unless tenant's last reconcile saw exactly want, in any order.
func (o *observer) lastSaw(tenant *tenancyv1.Tenant, want ...string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := client.ObjectKeyFromObject(tenant)
	seen, reconciled := o.seen[key]
	if !reconciled {
		return fmt.Errorf("%s has not been reconciled", key)
	}
	if !slices.Equal(slices.Sorted(slices.Values(seen)), slices.Sorted(slices.Values(want))) {
		return fmt.Errorf("%s last saw %q, want %q", key, seen, want)
	}
	return nil
}
