package ownership

import (
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/widget-operator/test/cluster"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

func TestTheCachePlanRestartsAndAddsNoPod(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	plan, options := narrowed.ManagerCache(), manager.Options{}
	must(t, plan.Apply(&options))
	mgr := env.NewManager(t, env.Config, options)
	must(t, narrowed.ServiceAccountOwnsPod().Register(t.Context(), mgr.GetFieldIndexer()))
	cluster.Run(t, mgr)

	helm := labels.Set{"app.kubernetes.io/managed-by": "Helm"}
	for name, test := range map[string]struct {
		own, template, selector labels.Set
		adopted                 int
	}{
		"from before the marker":                 {adopted: 1},
		"with the label in its template":         {own: plan.Labels(), template: plan.Labels()},
		"with the label's key in its selector":   {template: helm, selector: helm, adopted: 1},
		"with another value for the label's key": {own: helm, template: helm, selector: helm},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			owner := create(t, &corev1.ServiceAccount{ObjectMeta: meta(env.Namespace(t), "owner")})
			deployment := newDeployment(owner.Namespace)
			deployment.Labels, deployment.Spec.Replicas = test.own, new(int32(3))
			deployment.Spec.Template.Labels = labels.Merge(deployment.Spec.Template.Labels, test.template)
			deployment.Spec.Selector.MatchLabels = labels.Merge(deployment.Spec.Selector.MatchLabels, test.selector)
			must(t, controllerutil.SetControllerReference(owner, deployment, env.Scheme))
			create(t, deployment)
			before := sets.New[types.UID]()
			cluster.Eventually(t, func() error {
				pods, err := narrowed.ServiceAccountOwnsPod().List(t.Context(), mgr.GetClient(), owner)
				if err != nil || len(pods) != 3 {
					return errors.Join(err, fmt.Errorf("%d Pods", len(pods)))
				}
				before.Insert(pods[0].UID, pods[1].UID, pods[2].UID)
				return nil
			})

			adopted, err := plan.Adopt(t.Context(), client.NewNamespacedClient(env.Client, owner.Namespace), env.Client)
			if err != nil || adopted != test.adopted {
				t.Errorf("Adopt gives %d and %v, want %d", adopted, err, test.adopted)
			}
			// One more Pod shows that Kubernetes' controllers have seen these writes.
			must(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
				_, err := controllerutil.CreateOrPatch(t.Context(), mgr.GetClient(), deployment, func() error {
					deployment.Spec.Replicas = new(int32(4))
					return narrowed.ServiceAccountOwnsDeployment().SetOwner(owner, deployment)
				})
				return err
			}))
			cluster.Eventually(t, func() error {
				var pods corev1.PodList
				var replicaSets appsv1.ReplicaSetList
				err := errors.Join(env.Client.List(t.Context(), &pods, client.InNamespace(owner.Namespace)), env.Client.List(t.Context(), &replicaSets, client.InNamespace(owner.Namespace)))
				after := sets.New[types.UID]()
				for _, pod := range pods.Items {
					after.Insert(pod.UID)
				}
				if err != nil || after.Len() != 4 || !after.IsSuperset(before) || len(replicaSets.Items) != 1 {
					return errors.Join(err, fmt.Errorf("the Pods %v became %v, in %d ReplicaSets", before, after, len(replicaSets.Items)))
				}
				return nil
			})
		})
	}
}
