package ownership

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/widget-operator/test/cluster"
	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
)

// operatorUser returns a user who has only the verbs that docs/ownership.md lists.
func operatorUser(t *testing.T) *rest.Config {
	children := []string{"list", "watch", "create", "delete", "patch"}
	return env.User(t,
		rbacv1.PolicyRule{APIGroups: []string{tenancyv1.GroupVersion.Group}, Resources: []string{"tenants"}, Verbs: []string{"get", "list", "watch", "update"}},
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: children},
		rbacv1.PolicyRule{APIGroups: []string{"batch"}, Resources: []string{"jobs"}, Verbs: children},
	)
}

func TestTheFinalizerRecipe(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	tenant, jobs := newTenant(t), env.Namespace(t)
	mgr := env.NewManager(t, operatorUser(t), manager.Options{Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{
		&tenancyv1.Tenant{}: {Namespaces: map[string]cache.Config{tenant.Namespace: {}}},
	}}})
	must(t, (&TenantReconciler{Client: mgr.GetClient(), Live: mgr.GetAPIReader(), JobNamespace: jobs}).SetupWithManager(mgr))
	cluster.Run(t, mgr)

	namespace := &corev1.Namespace{ObjectMeta: meta("", childName(tenant))}
	awaitNamespaceAfter := func(earlier types.UID) {
		cluster.Eventually(t, func() (err error) {
			if namespace, err = reread(t, namespace); err == nil && namespace.UID == earlier {
				return errors.New("the Namespace has not been recreated")
			}
			return err
		})
	}
	awaitNamespaceAfter("")
	pod := awaitPod(t, jobs)
	job, err := reread(t, newJob(jobs, childName(tenant)))
	must(t, err)

	t.Log("a deleted Namespace is recreated by its namespaced owner")
	must(t, env.Client.Delete(t.Context(), namespace))
	awaitNamespaceAfter(namespace.UID)

	t.Log("the Job in another namespace has survived the collector, and goes with its owner")
	wantAlive(t, job)
	wantAlive(t, pod)
	must(t, env.Client.Delete(t.Context(), tenant))
	awaitGone(t, tenant)
	wantGone(t, job)
	wantGone(t, namespace)
	awaitGone(t, pod)
}
