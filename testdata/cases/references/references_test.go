package references_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/cases/references"
	"example.com/cases/references/api"
	"example.com/cases/references/api/watches"
)

func newServer(t *testing.T, name, spec string) *api.Server {
	t.Helper()
	server := &api.Server{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}}
	if err := json.Unmarshal([]byte(spec), &server.Spec); err != nil {
		t.Fatal(err)
	}
	return server
}

func TestTargets(t *testing.T) {
	token, tls := watches.ServerRefsToken().Targets, watches.ServerRefsTLS().Targets
	parent, anyParent, config := watches.ServerRefsParent().Targets, watches.ServerRefsAnyParent().Targets, watches.ServerRefsParentConfig().Targets
	claims := watches.ServerRefsPersistentVolumeClaim().Targets
	cloneOf := func(source string) string {
		return `{"template":{"spec":{"volumes":[{"ephemeral":{"volumeClaimTemplate":{"spec":` + source + `}}}]}}}`
	}
	const mounts = `{"mounts":[{"name":"settings","configMap":{"name":"app"}},{"name":"login","secretName":"db"}]}`
	for _, test := range []struct {
		targets    func(*api.Server) []types.NamespacedName
		spec, want string
	}{
		{token, `{"tokenRef":"a"}`, "[shop/a]"},
		{token, `{"tokenRef":"a","tokenNamespace":"far"}`, "[far/a]"},
		{token, `{"tokenRef":"own/a"}`, "[]"},
		{token, `{"tokenRef":"own/a","tokenNamespace":"far"}`, "[]"},
		{token, `{"tokenRef":"/a"}`, "[]"},
		{token, `{"tokenRef":"own/"}`, "[]"},
		{token, `{"tokenNamespace":"far"}`, "[]"},
		{watches.ServerRefsService().Targets, `{"backends":[{"service":"a","in":"x"},{"service":"b"},{"service":"c","in":"y"}]}`, "[shop/b x/a y/c]"},

		{tls, `{"tls":{"secretName":"a"}}`, "[]"},
		{tls, `{"tls":{"enabled":true,"secretName":"a"}}`, "[shop/a]"},
		{tls, `{"tls":{"enabled":true}}`, "[shop/web]"},
		{watches.ServerRefsPassword().Targets, `{"users":["b","a","b"]}`, "[shop/web-a shop/web-b]"},
		{watches.ServerRefsPassword().Targets, `{"users":["a/b"]}`, "[]"},

		{watches.ServerRefsMountedConfig().Targets, mounts, "[shop/app]"},
		{watches.ServerRefsMountedSecret().Targets, mounts, "[shop/db]"},
		{config, `{"parent":{"name":"a","kind":"configmap"}}`, "[shop/a]"},
		{config, `{"parent":{"name":"a","kind":"secret"}}`, "[]"},

		{parent, `{"parent":{"name":"a","kind":"Server","apiVersion":"v1"}}`, "[]"},
		{anyParent, `{"parent":{"name":"a","kind":"Server","apiVersion":"v1"}}`, "[shop/a]"},
		{anyParent, `{"parent":{"name":"a","kind":"Other"}}`, "[]"},
		{config, `{"parent":{"name":"a","apiVersion":"core/v1"}}`, "[shop/a]"},
		{config, `{"parent":{"name":"a","apiVersion":"apps/v1"}}`, "[]"},
		{parent, `{"parent":{"name":"a","apiVersion":"core/v1"}}`, "[]"},

		{claims, cloneOf(`{"dataSource":{"kind":"PersistentVolumeClaim","name":"a"}}`), "[shop/a]"},
		{claims, cloneOf(`{"dataSourceRef":{"kind":"PersistentVolumeClaim","name":"a","namespace":"far"}}`), "[far/a]"},
		{claims, cloneOf(`{"dataSource":{"kind":"VolumeSnapshot","apiGroup":"snapshot.storage.k8s.io","name":"a"}}`), "[]"},
	} {
		if got := fmt.Sprint(test.targets(newServer(t, "web", test.spec))); got != test.want {
			t.Errorf("%s names %s, want %s", test.spec, got, test.want)
		}
	}
}

func TestNamesInOtherNamespaces(t *testing.T) {
	for text, want := range map[string]string{"ca": "[shop/ca]", "certs/ca": "[certs/ca]", "/ca": "[shop/ca]", "certs/": "[]", "certs/ca/x": "[]"} {
		server := newServer(t, "web", `{}`)
		server.Annotations = map[string]string{api.CAAnnotation: text}
		if got := fmt.Sprint(watches.ServerRefsCA().Targets(server)); got != want {
			t.Errorf("%s names %s, want %s", text, got, want)
		}
	}
}

func TestAnIgnoredNameIsLoggedOnce(t *testing.T) {
	var lines []string
	logf.SetLogger(funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{}))
	server := newServer(t, "logged", `{"tokenRef":"other/db"}`)
	for range 3 {
		watches.ServerRefsToken().Targets(server)
	}
	if len(lines) != 1 || !strings.Contains(lines[0], "other/db") || !strings.Contains(lines[0], "crossNamespace=true") {
		t.Errorf("the log has %q", lines)
	}
}

func Example_namespaceAndName() {
	server := &api.Server{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	server.Annotations = map[string]string{api.CAAnnotation: "certs/ca"}
	fmt.Println(watches.ServerRefsCA().Targets(server))
	fmt.Println(watches.ServerByHost().Keys(server))
	// Output:
	// [certs/ca]
	// [web web.shop]
}

func TestMarkersFindWhatTheHandWrittenCodeDoes(t *testing.T) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(schema.GroupVersion{Group: "references.example.com", Version: "v1"}, &api.Server{}, &api.ServerList{})
	for name, test := range map[string]struct {
		marked watches.Reference[*api.Server, *corev1.Secret]
		byHand func(*api.Server, client.Object) bool
	}{
		"template": {watches.ServerRefsSecret(), references.InTemplateByHand},
		"token":    {watches.ServerRefsToken(), references.IsTokenByHand},
		"tls":      {watches.ServerRefsTLS(), references.IsTLSByHand},
		"password": {watches.ServerRefsPassword(), references.IsPasswordByHand},
	} {
		reader := fake.NewClientBuilder().WithScheme(scheme).WithIndex(&api.Server{}, test.marked.IndexName(), test.marked.IndexFunc()).WithObjects(
			newServer(t, "a", `{"tokenRef":"b","tls":{"enabled":true},"users":["x"],"template":{"spec":{"volumes":[{"name":"a","secret":{"secretName":"b"}}]}}}`),
			newServer(t, "b", `{"tokenRef":"b","tokenNamespace":"far","tls":{"enabled":true,"secretName":"a"}}`),
			newServer(t, "c", `{"tls":{"secretName":"a"},"template":{"spec":{"containers":[
				{"name":"b","envFrom":[{"secretRef":{"name":"a"}}],"env":[{"name":"b","valueFrom":{"secretKeyRef":{"name":"c"}}}]}]}}}`),
		).Build()
		found := 0
		for _, namespace := range []string{"shop", "far"} {
			for _, secretName := range []string{"a", "b", "c", "a-x"} {
				secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: secretName}}
				got, want := test.marked.MapFunc(reader)(context.Background(), secret), references.ServersByHand(reader, test.byHand)(context.Background(), secret)
				if found += len(want); fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("%s: %s/%s wakes %v, want %v", name, namespace, secretName, got, want)
				}
			}
		}
		if found == 0 {
			t.Errorf("%s: no Secret wakes a Server", name)
		}
	}
}
