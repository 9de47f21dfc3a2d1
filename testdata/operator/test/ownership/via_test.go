package ownership

import (
	"context"
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/widget-operator/test/cluster"
	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

func TestAPodWakesTheOwnerUntilTheMiddleGoes(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	mgr := env.NewManager(t, env.Config, manager.Options{})
	phases := observe(t, mgr, func(ctx context.Context, tenant *tenancyv1.Tenant) (seen []string, err error) {
		pods, err := watches.TenantOwnsPod().List(ctx, mgr.GetClient(), tenant)
		for _, pod := range pods {
			seen = append(seen, string(pod.Status.Phase))
		}
		return seen, err
	}, watches.TenantOwnsPod().Source(mgr.GetCache()))
	cluster.Run(t, mgr)

	for _, middle := range []string{"Deployment", "ReplicaSet"} {
		for _, policy := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan} {
			t.Run(middle+"/"+string(policy), func(t *testing.T) {
				t.Parallel()
				tenant := newTenant(t)
				// The first link is a record in some of the cases, and an ownerReference in the rest.
				namespace := tenant.Namespace
				if middle == "Deployment" {
					namespace = env.Namespace(t)
				}
				deployment := createOwned(t, watches.TenantOwnsDeployment(), tenant, newDeployment(namespace))
				pod := awaitPod(t, namespace)
				cluster.Eventually(t, func() error { return phases.lastSaw(tenant, "Pending") })

				must(t, env.Client.Status().Patch(t.Context(), pod, client.RawPatch(client.Merge.Type(), []byte(`{"status":{"phase":"Running"}}`))))
				cluster.Eventually(t, func() error { return phases.lastSaw(tenant, string(corev1.PodRunning)) })

				var target client.Object = deployment
				if middle == "ReplicaSet" {
					// A paused Deployment makes no new ReplicaSet.
					edit(t, deployment, func() { deployment.Spec.Paused = true })
					awaitObserved(t, deployment)
					target = &appsv1.ReplicaSet{ObjectMeta: meta(namespace, metav1.GetControllerOf(pod).Name)}
				}
				must(t, env.Client.Delete(t.Context(), target, client.PropagationPolicy(policy)))
				awaitGone(t, target)
				cluster.Eventually(t, func() error { return phases.lastSaw(tenant) })
				if policy == metav1.DeletePropagationOrphan {
					wantAlive(t, pod)
				} else {
					awaitGone(t, pod)
				}
			})
		}
	}
}

func awaitObserved(t *testing.T, deployment *appsv1.Deployment) {
	t.Helper()
	cluster.Eventually(t, func() error {
		current, err := reread(t, deployment)
		if err == nil && current.Status.ObservedGeneration < deployment.Generation {
			return errors.New("the Deployment's controller has not seen the edit")
		}
		return err
	})
}
