package ownership

import (
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/widget-operator/test/cluster"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// awaitCached waits until a manager under the plan holds one object of a kind in a namespace.
func awaitCached(t *testing.T, mgr manager.Manager, namespace, apiVersion, kind string) {
	t.Helper()
	cluster.Eventually(t, func() error {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind + "List"}}
		if err := mgr.GetCache().List(t.Context(), list, client.InNamespace(namespace), client.MatchingLabels(narrowed.ManagerCache().Labels())); err != nil || len(list.Items) != 1 {
			return errors.Join(err, fmt.Errorf("%d of %s", len(list.Items), kind))
		}
		return nil
	})
}

func TestKubernetesPassesTheCachesLabelDown(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	plan, options := narrowed.ManagerCache(), manager.Options{}
	must(t, plan.Apply(&options))
	mgr := env.NewManager(t, env.Config, options)
	must(t, narrowed.ServiceAccountOwnsPod().Register(t.Context(), mgr.GetFieldIndexer()))
	cluster.Run(t, mgr)
	newOwner := func(t *testing.T) *corev1.ServiceAccount {
		return create(t, &corev1.ServiceAccount{ObjectMeta: meta(env.Namespace(t), "owner")})
	}

	t.Run("from a Deployment's template", func(t *testing.T) {
		owner := newOwner(t)
		deployment := newDeployment(owner.Namespace)
		deployment.Spec.Template.Labels = labels.Merge(deployment.Spec.Template.Labels, plan.Labels())
		must(t, narrowed.ServiceAccountOwnsDeployment().SetOwner(owner, deployment))
		create(t, deployment)
		awaitCached(t, mgr, owner.Namespace, "apps/v1", "ReplicaSet")
		awaitCached(t, mgr, owner.Namespace, "v1", "Pod")
		if pods, err := narrowed.ServiceAccountOwnsPod().List(t.Context(), mgr.GetClient(), owner); err != nil || len(pods) != 1 {
			t.Errorf("List gives %v and %v", pods, err)
		}
	})

	t.Run("from a Job's template", func(t *testing.T) {
		job := &batchv1.Job{ObjectMeta: meta(env.Namespace(t), "job"), Spec: batchv1.JobSpec{Template: newDeployment("").Spec.Template}}
		job.Spec.Template.Labels, job.Spec.Template.Spec.RestartPolicy = plan.Labels(), corev1.RestartPolicyNever
		awaitCached(t, mgr, create(t, job).Namespace, "v1", "Pod")
	})

	t.Run("not from the Deployment itself, and Adopt makes up for it without a restart", func(t *testing.T) {
		owner := newOwner(t)
		deployment := newDeployment(owner.Namespace)
		deployment.Labels = plan.Labels()
		deployment.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ServiceAccount"))}
		create(t, deployment)
		pod := awaitPod(t, owner.Namespace)

		labelled, err := plan.Adopt(t.Context(), client.NewNamespacedClient(env.Client, owner.Namespace), env.Client)
		if err != nil || labelled != 2 {
			t.Errorf("Adopt gives %d and %v, want the ReplicaSet and the Pod", labelled, err)
		}
		// The Deployment's controller writes the ReplicaSet, and must keep the label.
		edit(t, deployment, func() { deployment.Spec.MinReadySeconds = 5 })
		cluster.Eventually(t, func() error {
			replicaSet, err := reread(t, &appsv1.ReplicaSet{ObjectMeta: meta(owner.Namespace, metav1.GetControllerOf(pod).Name)})
			if err != nil || replicaSet.Spec.MinReadySeconds != 5 || !labels.SelectorFromSet(plan.Labels()).Matches(labels.Set(replicaSet.Labels)) {
				return errors.Join(err, fmt.Errorf("the ReplicaSet is %+v", replicaSet))
			}
			return nil
		})
		awaitCached(t, mgr, owner.Namespace, "v1", "Pod")
		wantAlive(t, pod)
	})
}
