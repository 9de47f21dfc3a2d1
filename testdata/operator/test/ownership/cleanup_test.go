package ownership

import (
	"context"
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/widget-operator/test/cluster"
	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

// hookedWriter calls beforeDelete between a Cleanup's list and each of its deletes.
type hookedWriter struct {
	client.Writer
	beforeDelete func()
}

func (w hookedWriter) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	w.beforeDelete()
	return w.Writer.Delete(ctx, obj, opts...)
}

// terminate deletes tenant, which a finalizer then holds.
func terminate(t *testing.T, tenant *tenancyv1.Tenant) {
	t.Helper()
	edit(t, tenant, func() { tenant.Finalizers = []string{finalizer} })
	must(t, env.Client.Delete(t.Context(), tenant))
}

func wantCleanup[C client.Object](t *testing.T, relation watches.Ownership[*tenancyv1.Tenant, C], writer client.Writer, tenant *tenancyv1.Tenant, want bool) {
	t.Helper()
	if done, err := relation.Cleanup(t.Context(), env.Client, writer, tenant); err != nil || done != want {
		t.Fatalf("Cleanup returned %v, %v; want %v", done, err, want)
	}
}

func TestCleanupSparesAChildThatChangesHands(t *testing.T) {
	t.Parallel()
	relation := watches.TenantOwnsConfigMap()
	for _, change := range []string{"re-parented", "recreated"} {
		t.Run(change, func(t *testing.T) {
			tenant, heir, far := newTenant(t), newTenant(t), env.Namespace(t)
			child := createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(far, "child")})
			terminate(t, tenant)
			writer := hookedWriter{env.Client, func() {
				if change == "recreated" {
					must(t, env.Client.Delete(t.Context(), child))
					child = createOwned(t, relation, heir, &corev1.ConfigMap{ObjectMeta: meta(far, "child")})
					return
				}
				edit(t, child, func() {
					child.Labels, child.Annotations = nil, nil
					must(t, relation.SetOwner(heir, child))
				})
			}}
			wantCleanup(t, relation, writer, tenant, false)
			wantCleanup(t, relation, env.Client, tenant, true)
			wantAlive(t, child)
		})
	}
}

func TestCleanupSparesAReplica(t *testing.T) {
	t.Parallel()
	relation, tenant := watches.TenantOwnsConfigMap(), newTenant(t)
	child := createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace(t), GenerateName: "child-"}})
	replica := child.DeepCopy()
	replica.Namespace, replica.UID, replica.ResourceVersion = env.Namespace(t), "", ""
	create(t, replica)

	terminate(t, tenant)
	wantCleanup(t, relation, env.Client, tenant, true)
	wantGone(t, child)
	wantAlive(t, replica)
}

func TestAnInterruptedCleanupFinishesOnTheNextCall(t *testing.T) {
	t.Parallel()
	const children, beforeInterruption = 520, 10 // The rest fill more than one page.
	relation, tenant, far := watches.TenantOwnsConfigMap(), newTenant(t), env.Namespace(t)
	for i := range children {
		createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(far, fmt.Sprint("child-", i))})
	}
	wantLeft := func(want int) {
		t.Helper()
		var left corev1.ConfigMapList
		must(t, env.Client.List(t.Context(), &left, client.InNamespace(far)))
		if len(left.Items) != want {
			t.Fatalf("%d children are left, want %d", len(left.Items), want)
		}
	}
	terminate(t, tenant)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	deletes := 0
	done, err := relation.Cleanup(ctx, env.Client, hookedWriter{env.Client, func() {
		if deletes++; deletes > beforeInterruption {
			interrupt()
		}
	}}, tenant)
	if done || !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted Cleanup returned %v, %v", done, err)
	}
	wantLeft(children - beforeInterruption)
	wantCleanup(t, relation, env.Client, tenant, true)
	wantLeft(0)
}

func TestCleanupRefusesWithoutProofOfDeletion(t *testing.T) {
	t.Parallel()
	relation, tenant := watches.TenantOwnsConfigMap(), newTenant(t)
	child := createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(env.Namespace(t), "child")})
	wantRefusal := func(reason string, live client.Reader) {
		t.Helper()
		if done, err := relation.Cleanup(t.Context(), live, env.Client, tenant); done || err == nil {
			t.Errorf("%s: Cleanup returned %v, %v", reason, done, err)
		}
		wantAlive(t, child)
	}
	wantRefusal("a live owner", env.Client)

	// This is the client of an operator that has outlived its version of the CRD.
	retired, scheme := schema.GroupVersion{Group: tenancyv1.GroupVersion.Group, Version: "v1alpha1"}, runtime.NewScheme()
	scheme.AddKnownTypes(retired, &tenancyv1.Tenant{})
	metav1.AddToGroupVersion(scheme, retired)
	must(t, corev1.AddToScheme(scheme))
	mapper := apimeta.NewDefaultRESTMapper(nil)
	mapper.Add(retired.WithKind("Tenant"), apimeta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("ConfigMap"), apimeta.RESTScopeNamespace)
	outdated, err := client.New(env.Config, client.Options{Scheme: scheme, Mapper: mapper})
	must(t, err)
	wantRefusal("a version that is not served", outdated)

	must(t, env.Client.Delete(t.Context(), tenant))
	mgr := env.NewManager(t, env.Config, manager.Options{})
	cluster.Run(t, mgr)
	if !mgr.GetCache().WaitForCacheSync(t.Context()) {
		t.Fatal("the cache did not start")
	}
	wantRefusal("the manager's cached client", mgr.GetClient())

	wantCleanup(t, relation, env.Client, tenant, true)
	wantGone(t, child)
}

func TestAChildWithTheOrphanFinalizerKeepsItsOwn(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	tenant, deployment := newTenant(t), newDeployment(env.Namespace(t))
	deployment.Finalizers = []string{metav1.FinalizerOrphanDependents}
	createOwned(t, watches.TenantOwnsDeployment(), tenant, deployment)
	pod := awaitPod(t, deployment.Namespace)

	terminate(t, tenant)
	_, err := watches.TenantOwnsDeployment().Cleanup(t.Context(), env.Client, env.Client, tenant)
	must(t, err)
	awaitGone(t, deployment)
	set, err := reread(t, &appsv1.ReplicaSet{ObjectMeta: meta(pod.Namespace, metav1.GetControllerOf(pod).Name)})
	must(t, err)
	if len(set.OwnerReferences) > 0 {
		t.Errorf("the ReplicaSet still has the owners %v", set.OwnerReferences)
	}
	wantAlive(t, pod)
}

func TestReleasedChildrenOutliveTheOwner(t *testing.T) {
	env.RequireControllerManager(t)
	t.Parallel()
	relation, tenant := watches.TenantOwnsConfigMap(), newTenant(t)
	near := createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(tenant.Namespace, "near")})
	far := createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(env.Namespace(t), "far")})
	must(t, relation.Release(t.Context(), env.Client, env.Client, tenant))

	witness := createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(tenant.Namespace, "witness")})
	must(t, env.Client.Delete(t.Context(), tenant))
	awaitGone(t, witness)
	wantCleanup(t, relation, env.Client, tenant, true)
	for _, child := range []*corev1.ConfigMap{near, far} {
		if left := wantAlive(t, child); len(left.OwnerReferences)+len(left.Labels)+len(left.Annotations) > 0 {
			t.Errorf("%s still names its owner: %v", left.Name, left.ObjectMeta)
		}
	}
}
