//go:build !oldruntime

package managers

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	applyappsv1 "k8s.io/client-go/applyconfigurations/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// On controller-runtime v0.22 and v0.23, an Apply leaves a typed configuration as it was.
func TestAuditSeesWhatAReconcileApplies(t *testing.T) {
	t.Parallel()
	const owner = client.FieldOwner("test")
	paused := func(d *appsv1.Deployment) *applyappsv1.DeploymentApplyConfiguration {
		return applyappsv1.Deployment(d.Name, d.Namespace).WithSpec(applyappsv1.DeploymentSpec().WithPaused(true))
	}
	calls := map[string]auditedCall{}
	calls["apply"] = auditedCall{"apply Deployment X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Apply(ctx, paused(d), owner)
	}}
	calls["apply nothing"] = auditedCall{"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		// On v0.22.0, a client that has created a Deployment cannot Apply one.
		same := client.RawPatch(types.ApplyPatchType, []byte(`{"apiVersion":"apps/v1","kind":"Deployment","spec":{"paused":true}}`))
		if err := kube.Client.Patch(ctx, bare(d), same, owner); err != nil {
			return err
		}
		return c.Apply(ctx, paused(d), owner)
	}}
	wantEffects(t, calls)
}

// deploymentApplier applies a configuration for a Deployment through a client.
type deploymentApplier func(context.Context, client.Client, *applyappsv1.DeploymentApplyConfiguration) error

// wantApplied calls apply in a reconcile with the controller's Client, and requires that the stored Deployment then passes a test.
func wantApplied(t *testing.T, apply deploymentApplier, isApplied func(*appsv1.Deployment) bool) {
	together(t, map[string]bool{"without Audit": false, "with Audit": true}, func(t *testing.T, audited bool) {
		s, sensors := newSite(t, kube.Config), watches.SensorController()
		if audited {
			sensors.Audit(func(watches.AuditFinding) {})
		}
		c, deployment := sensors.Client(s.GetClient()), create(t, newDeployment(s.meta("web")))
		byComplete(s, sensors, reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			if err := apply(ctx, c, applyappsv1.Deployment("web", s.namespace)); err != nil {
				t.Error(err)
			}
			s.reconciled.add("applied")
			return reconcile.Result{}, nil
		}))
		create(t, &plantv1.Sensor{ObjectMeta: s.meta("sensor")})
		s.run()
		s.reconciled.await(t, "applied")
		must(t, kube.Client.Get(t.Context(), client.ObjectKeyFromObject(deployment), deployment))
		if !isApplied(deployment) {
			t.Errorf("the Deployment is %+v", deployment)
		}
	})
}

func TestTheControllersClientApplies(t *testing.T) {
	t.Parallel()
	wantApplied(t, func(ctx context.Context, c client.Client, d *applyappsv1.DeploymentApplyConfiguration) error {
		// Another manager owns the replicas, so this fails unless both options arrive.
		return c.Apply(ctx, d.WithSpec(applyappsv1.DeploymentSpec().WithReplicas(3)), client.FieldOwner("test"), client.ForceOwnership)
	}, func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 3 })
}
