// Package e2e tests the example operator and its generated code on a real API server.
package e2e

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/test/cluster"
	sitev1 "example.com/widget-operator/test/e2e/api/references/v1"
	relationsv1 "example.com/widget-operator/test/e2e/api/relations/v1"
	gadgetv1 "example.com/widget-operator/test/e2e/api/v1"
)

const moduleRoot = "../.."

// kube has no controller manager, so every event comes from a test or from the operator.
var kube *cluster.Cluster

func TestMain(m *testing.M) {
	var err error
	kube, err = cluster.Start(cluster.Options{
		CRDDirs:     []string{moduleRoot + "/config/crd/bases", "crd"},
		AddToScheme: []func(*runtime.Scheme) error{widgetv1.AddToScheme, gadgetv1.AddToScheme, relationsv1.AddToScheme, sitev1.AddToScheme},
	})
	code := 1
	if err == nil {
		code = m.Run()
		err = kube.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[V any](t testing.TB, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// within keeps a manager away from the objects of other tests.
func within(namespaces ...string) cache.Options {
	opts := cache.Options{DefaultNamespaces: map[string]cache.Config{}}
	for _, namespace := range namespaces {
		opts.DefaultNamespaces[namespace] = cache.Config{}
	}
	return opts
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func newWidget(namespace, name string) *widgetv1.Widget {
	return &widgetv1.Widget{
		ObjectMeta: named(namespace, name),
		Spec:       widgetv1.WidgetSpec{Image: "server:1", Settings: map[string]string{"mode": "fast"}},
	}
}

func create[O client.Object](t testing.TB, obj O) O {
	t.Helper()
	must(t, kube.Client.Create(t.Context(), obj))
	return obj
}

func remove(t testing.TB, obj client.Object) {
	t.Helper()
	must(t, kube.Client.Delete(t.Context(), obj))
}

func patch(t testing.TB, obj client.Object, json string) {
	t.Helper()
	must(t, kube.Client.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(json))))
}

func patchStatus(t testing.TB, obj client.Object, json string) {
	t.Helper()
	must(t, kube.Client.Status().Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"status":`+json+`}`))))
}

// objectPointer is a pointer to an API type S.
type objectPointer[S any] interface {
	*S
	client.Object
}

// check reads obj afresh, and returns it with an error unless it passes test.
func check[S any, O objectPointer[S]](ctx context.Context, obj O, test func(O) bool) (O, error) {
	current := O(new(S))
	if err := kube.Client.Get(ctx, client.ObjectKeyFromObject(obj), current); err != nil {
		return nil, err
	}
	if !test(current) {
		return current, fmt.Errorf("unexpected state: %+v", current)
	}
	return current, nil
}

// await returns obj as it is once it passes test.
func await[S any, O objectPointer[S]](t testing.TB, obj O, test func(O) bool) (current O) {
	t.Helper()
	cluster.Eventually(t, func() (err error) {
		current, err = check(t.Context(), obj, test)
		return err
	})
	return current
}

func awaitGone(t testing.TB, obj client.Object) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if err := kube.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("%T %s exists, with finalizers %v", obj, obj.GetName(), obj.GetFinalizers())
	})
}

func exists[O client.Object](O) bool { return true }
