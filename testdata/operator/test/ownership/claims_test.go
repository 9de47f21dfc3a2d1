package ownership

import (
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/test/cluster"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

// The tests in this file hold Kubernetes to what docs/ownership.md says of it.

func TestAReferenceAcrossNamespacesGetsTheChildCollected(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	tenant, far := newTenant(t), env.Namespace(t)
	recorded := createOwned(t, watches.TenantOwnsConfigMap(), tenant, &corev1.ConfigMap{ObjectMeta: meta(far, "recorded")})
	awaitGone(t, create(t, referringTo(tenant, &corev1.ConfigMap{ObjectMeta: meta(far, "referring")})))
	wantAlive(t, tenant)
	wantAlive(t, recorded)
}

func TestAClusterScopedChildOutlivesANamespacedOwner(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	tenant := newTenant(t)
	child := create(t, referringTo(tenant, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "child-"}}))
	witness := create(t, referringTo(tenant, &corev1.ConfigMap{ObjectMeta: meta(tenant.Namespace, "witness")}))
	must(t, env.Client.Delete(t.Context(), tenant))
	awaitGone(t, witness)
	wantAlive(t, child)
}

func TestAReplicaSetGoesBeforeItsPods(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	deployment := create(t, newDeployment(env.Namespace(t)))
	pod := awaitPod(t, deployment.Namespace)
	edit(t, pod, func() { pod.Finalizers = []string{"example.com/hold"} })
	set := &appsv1.ReplicaSet{ObjectMeta: meta(pod.Namespace, metav1.GetControllerOf(pod).Name)}

	must(t, env.Client.Delete(t.Context(), deployment))
	cluster.Eventually(t, func() error {
		if current, err := reread(t, pod); err != nil || current.DeletionTimestamp == nil {
			return errors.Join(err, errors.New("the Pod is not terminating"))
		}
		return nil
	})
	wantGone(t, set)
}

func TestAJobOrphansItsPodsByDefault(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	plain, background := create(t, newJob(env.Namespace(t), "job")), create(t, newJob(env.Namespace(t), "job"))
	orphan, collected := awaitPod(t, plain.Namespace), awaitPod(t, background.Namespace)

	must(t, env.Client.Delete(t.Context(), plain))
	awaitGone(t, plain)
	must(t, env.Client.Delete(t.Context(), background, client.PropagationPolicy(metav1.DeletePropagationBackground)))
	awaitGone(t, collected)
	if owner := metav1.GetControllerOf(wantAlive(t, orphan)); owner != nil {
		t.Errorf("the Pod still belongs to %s", owner.Name)
	}
}
