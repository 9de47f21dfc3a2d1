package ownership

import (
	"errors"
	"fmt"
	"log"
	"os"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/test/cluster"
	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
)

// home is a second cluster, with no garbage collector.
var env, home *cluster.Cluster

func TestMain(m *testing.M) {
	options := cluster.Options{
		CRDDirs:           []string{"crd", shopCRD("depots")},
		AddToScheme:       []func(*runtime.Scheme) error{tenancyv1.AddToScheme, shopv1.AddToScheme},
		ControllerManager: true,
	}
	var err error
	if env, err = cluster.Start(options); err != nil {
		log.Fatal(err)
	}
	options.ControllerManager = false
	if home, err = cluster.Start(options); err != nil {
		log.Fatal(errors.Join(err, env.Stop()))
	}
	code := m.Run()
	if err := errors.Join(env.Stop(), home.Stop()); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func meta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func create[T client.Object](t *testing.T, obj T) T {
	t.Helper()
	must(t, env.Client.Create(t.Context(), obj))
	return obj
}

// newTenant creates a Tenant in a namespace of its own.
func newTenant(t *testing.T) *tenancyv1.Tenant {
	t.Helper()
	return create(t, &tenancyv1.Tenant{ObjectMeta: meta(env.Namespace(t), "tenant")})
}

// createOwned creates child with its owner set.
func createOwned[C client.Object](t *testing.T, relation interface {
	SetOwner(*tenancyv1.Tenant, C) error
}, owner *tenancyv1.Tenant, child C) C {
	t.Helper()
	must(t, relation.SetOwner(owner, child))
	return create(t, child)
}

// referringTo gives obj a plain ownerReference to tenant, legal or not.
func referringTo[T client.Object](tenant *tenancyv1.Tenant, obj T) T {
	obj.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(tenant, tenancyv1.GroupVersion.WithKind("Tenant"))})
	return obj
}

func newDeployment(namespace string) *appsv1.Deployment {
	labels := map[string]string{"app": "web"}
	return &appsv1.Deployment{ObjectMeta: meta(namespace, "web"), Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web"}}},
		},
	}}
}

// edit patches what change does to obj.
func edit(t *testing.T, obj client.Object, change func()) {
	t.Helper()
	before := obj.DeepCopyObject().(client.Object)
	change()
	must(t, env.Client.Patch(t.Context(), obj, client.MergeFrom(before)))
}

// reread returns the stored object that has obj's name.
func reread[T client.Object](t *testing.T, obj T) (T, error) {
	current := obj.DeepCopyObject().(T)
	return current, env.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), current)
}

// awaitPod returns the one Pod in namespace.
func awaitPod(t *testing.T, namespace string) *corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	cluster.Eventually(t, func() error {
		if err := env.Client.List(t.Context(), &pods, client.InNamespace(namespace)); err != nil || len(pods.Items) != 1 {
			return errors.Join(err, fmt.Errorf("%d Pods", len(pods.Items)))
		}
		return nil
	})
	return &pods.Items[0]
}

func awaitGone(t *testing.T, obj client.Object) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if _, err := reread(t, obj); !apierrors.IsNotFound(err) {
			return errors.Join(err, fmt.Errorf("%T %s is there", obj, obj.GetName()))
		}
		return nil
	})
}

func wantGone(t *testing.T, obj client.Object) {
	t.Helper()
	if _, err := reread(t, obj); !apierrors.IsNotFound(err) {
		t.Errorf("reading %T %s: got %v, want NotFound", obj, obj.GetName(), err)
	}
}

// wantAlive requires that obj has been neither deleted nor replaced, and returns it as stored.
func wantAlive[T client.Object](t *testing.T, obj T) T {
	t.Helper()
	current, err := reread(t, obj)
	must(t, err)
	if current.GetUID() != obj.GetUID() || current.GetDeletionTimestamp() != nil {
		t.Fatalf("%T %s was deleted", obj, obj.GetName())
	}
	return current
}
