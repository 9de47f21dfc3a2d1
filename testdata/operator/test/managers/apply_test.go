//go:build !oldruntime

package managers

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	applyappsv1 "k8s.io/client-go/applyconfigurations/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func init() {
	const owner = client.FieldOwner("test")
	paused := func(d *appsv1.Deployment) *applyappsv1.DeploymentApplyConfiguration {
		return applyappsv1.Deployment(d.Name, d.Namespace).WithSpec(applyappsv1.DeploymentSpec().WithPaused(true))
	}
	auditedCalls["apply"] = auditedCall{"apply Deployment X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Apply(ctx, paused(d), owner)
	}}
	auditedCalls["apply nothing"] = auditedCall{"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		if err := kube.Client.Apply(ctx, paused(d), owner); err != nil {
			return err
		}
		return c.Apply(ctx, paused(d), owner)
	}}
	auditedCalls["apply a status"] = auditedCall{"apply Deployment/status X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Status().Apply(ctx, applyappsv1.Deployment(d.Name, d.Namespace).WithStatus(applyappsv1.DeploymentStatus().WithReplicas(1)), owner)
	}}
}
