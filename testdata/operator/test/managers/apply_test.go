//go:build !oldruntime && !midruntime

package managers

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	applyappsv1 "k8s.io/client-go/applyconfigurations/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func init() {
	auditedCalls["apply a status"] = auditedCall{"apply Deployment/status X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Status().Apply(ctx, applyappsv1.Deployment(d.Name, d.Namespace).WithStatus(applyappsv1.DeploymentStatus().WithReplicas(1)), client.FieldOwner("test"))
	}}
}

func TestTheControllersClientAppliesAStatus(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(client.Client) client.SubResourceWriter{
		"Status":      client.Client.Status,
		"SubResource": func(c client.Client) client.SubResourceWriter { return c.SubResource("status") },
	}, func(t *testing.T, status func(client.Client) client.SubResourceWriter) {
		wantApplied(t, func(ctx context.Context, c client.Client, d *applyappsv1.DeploymentApplyConfiguration) error {
			return status(c).Apply(ctx, d.WithStatus(applyappsv1.DeploymentStatus().WithReplicas(2)), client.FieldOwner("test"))
		}, func(d *appsv1.Deployment) bool { return d.Status.Replicas == 2 })
	})
}
