package ownership

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/widget-operator/test/cluster"
	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

// stallingClient keeps the worker that gets one key busy, until free is closed.
type stallingClient struct {
	client.Client
	key  client.ObjectKey
	busy *atomic.Bool
	free <-chan struct{}
}

func (c stallingClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	if key == c.key {
		c.busy.Store(true)
		select {
		case <-c.free:
		case <-ctx.Done():
		}
	}
	return c.Client.Get(ctx, key, obj, opts...)
}

func TestOrphanedChildrenAreReleasedThoughTheWorkerWasBusy(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	tenants := func() *watches.Controller[*tenancyv1.Tenant] {
		return watches.TenantController().Without(watches.TenantOwnsDeployment(), watches.TenantOwnsPod(), watches.TenantOwnsConfigMap(), watches.TenantOwnsSecret())
	}
	for name, setUp := range map[string]func(*TenantReconciler, manager.Manager) error{
		"Complete": func(r *TenantReconciler, mgr manager.Manager) error { return tenants().Complete(t.Context(), mgr, r) },
		"Builder": func(r *TenantReconciler, mgr manager.Manager) error {
			b, err := tenants().Builder(t.Context(), mgr)
			if err != nil {
				return err
			}
			return b.Complete(r)
		},
		"Source": (*TenantReconciler).SetupWithManager,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tenant, jobs := newTenant(t), env.Namespace(t)
			mgr := env.NewManager(t, operatorUser(t), manager.Options{Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{
				&tenancyv1.Tenant{}: {Namespaces: map[string]cache.Config{tenant.Namespace: {}}},
			}}})
			slow, free := &tenancyv1.Tenant{ObjectMeta: meta(tenant.Namespace, "slow")}, make(chan struct{})
			stalling := stallingClient{mgr.GetClient(), client.ObjectKeyFromObject(slow), &atomic.Bool{}, free}
			must(t, setUp(&TenantReconciler{Client: stalling, Live: mgr.GetAPIReader(), JobNamespace: jobs}, mgr))
			cluster.Run(t, mgr)
			children := []client.Object{&corev1.Namespace{ObjectMeta: meta("", childName(tenant))}, newJob(jobs, childName(tenant))}
			for _, child := range children {
				cluster.Eventually(t, func() error { return env.Client.Get(t.Context(), client.ObjectKeyFromObject(child), child) })
			}

			create(t, slow)
			cluster.Eventually(t, func() error {
				if !stalling.busy.Load() {
					return errors.New("the worker is not busy")
				}
				return nil
			})
			must(t, env.Client.Delete(t.Context(), tenant, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
			cluster.Eventually(t, func() error {
				cached := &tenancyv1.Tenant{}
				if err := mgr.GetCache().Get(t.Context(), client.ObjectKeyFromObject(tenant), cached); err != nil {
					return err
				}
				if cached.DeletionTimestamp == nil || slices.Contains(cached.Finalizers, metav1.FinalizerOrphanDependents) {
					return fmt.Errorf("the garbage collector has not finished: the finalizers are %v", cached.Finalizers)
				}
				return nil
			})
			close(free)

			awaitGone(t, tenant)
			for _, child := range children {
				left := wantAlive(t, child)
				if _, recorded := left.GetAnnotations()["tenancy.example.com/tenant-owner"]; recorded {
					t.Errorf("%T %s still names its owner", left, left.GetName())
				}
			}
		})
	}
}
