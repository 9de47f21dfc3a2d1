// Package managers tests generated controllers on a real API server, in the
// managers that real operators have. It also runs on the oldest controller-runtime.
package managers

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/test/cluster"
	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
)

// kube starts without the CRDs that some test installs late.
var kube *cluster.Cluster

const widgetCRD = "../../config/crd/bases/example.com_widgets.yaml"

func plantCRD(plural string) string {
	return "crd/plant.example.com_" + plural + ".yaml"
}

func TestMain(m *testing.M) {
	var err error
	if kube, err = cluster.Start(cluster.Options{
		CRDDirs: []string{
			plantCRD("machines"), plantCRD("racks"), plantCRD("crates"), plantCRD("gauges"), plantCRD("pumps"),
			plantCRD("vaults"), plantCRD("sensors"), plantCRD("docks"), plantCRD("scanners"),
			"crd/shop.example.org_kiosks.yaml", "crd/shop.example.org_booths.yaml", "crd/shop.example.org_chains.yaml",
		},
		AddToScheme: []func(*runtime.Scheme) error{widgetv1.AddToScheme, plantv1.AddToScheme, shopv1.AddToScheme},
	}); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := kube.Stop(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func installCRD(path string) error {
	_, err := envtest.InstallCRDs(kube.Config, envtest.CRDInstallOptions{Paths: []string{path}, ErrorIfPathMissing: true, MaxTime: time.Minute})
	return err
}

var installWidgets = sync.OnceValue(func() error { return installCRD(widgetCRD) })

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// site is a manager in a namespace of its own, and what it logs and reconciles.
type site struct {
	testing.TB
	manager.Manager
	namespace        string
	logs, reconciled lines
}

// newSite returns a site whose cache holds only its namespace, unless adjust changes that.
func newSite(t testing.TB, config *rest.Config, adjust ...func(*site, *manager.Options)) *site {
	s := &site{TB: t, namespace: kube.Namespace(t)}
	logger := funcr.New(func(_, line string) { s.logs.add(line) }, funcr.Options{})
	opts := manager.Options{
		Logger:      logger,
		BaseContext: func() context.Context { return logr.NewContext(context.Background(), logger) },
		Cache:       cache.Options{DefaultNamespaces: map[string]cache.Config{s.namespace: {}}},
	}
	for _, change := range adjust {
		change(s, &opts)
	}
	s.Manager = kube.NewManager(t, config, opts)
	return s
}

// run starts the manager, and returns a channel for the error that ends it.
func (s *site) run() <-chan error {
	ctx, cancel := context.WithCancel(context.Background())
	ended, stopped := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(stopped)
		ended <- s.Start(ctx)
	}()
	s.Cleanup(func() {
		cancel()
		select {
		case <-stopped:
		case <-time.After(time.Minute):
			s.Error("the manager did not stop")
		}
	})
	return ended
}

// failure returns the error that ends the manager.
func (s *site) failure() error {
	s.Helper()
	select {
	case err := <-s.run():
		return err
	case <-time.After(time.Minute):
		s.Fatal("the manager neither works nor fails")
		return nil
	}
}

// noting returns a reconciler that notes a line "name: cause" for each of its causes.
func noting[C fmt.Stringer](s *site, causes func(context.Context) []C) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		for _, cause := range causes(ctx) {
			s.reconciled.add(request.Name + ": " + strings.ReplaceAll(cause.String(), s.namespace+"/", ""))
		}
		s.reconciled.add(request.Name + " reconciled")
		return reconcile.Result{}, nil
	})
}

func (s *site) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: name}
}

// lines is a log that a test can wait on.
type lines struct {
	mu  sync.Mutex
	all []string
}

func (l *lines) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = append(l.all, line)
}

// with returns the lines that hold a text.
func (l *lines) with(text string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.all), func(line string) bool { return !strings.Contains(line, text) })
}

func (l *lines) await(t testing.TB, text string) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if len(l.with(text)) == 0 {
			return fmt.Errorf("no line has %q among %q", text, l.with(""))
		}
		return nil
	})
}

func (l *lines) want(t testing.TB, count int, text string) {
	t.Helper()
	if got := l.with(text); len(got) != count {
		t.Errorf("got %d lines with %q, want %d: %q", len(got), text, count, got)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func create[O client.Object](t testing.TB, obj O) O {
	t.Helper()
	must(t, kube.Client.Create(t.Context(), obj))
	return obj
}

func patch(t testing.TB, obj client.Object, json string) {
	t.Helper()
	must(t, kube.Client.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(json))))
}

func patchStatus(t testing.TB, obj client.Object, json string) {
	t.Helper()
	must(t, kube.Client.Status().Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"status":`+json+`}`))))
}

// await reads obj until holds is true.
func await(t testing.TB, obj client.Object, holds func() bool) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if err := kube.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil || holds() {
			return err
		}
		return fmt.Errorf("unexpected state: %+v", obj)
	})
}

func newDeployment(meta metav1.ObjectMeta) *appsv1.Deployment {
	labels := map[string]string{"app": meta.Name}
	return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web"}}},
		},
	}}
}

// userWithout returns a user who may do anything, except list one resource.
func userWithout(t testing.TB, resource string) *rest.Config {
	others := slices.DeleteFunc(strings.Fields("widgets machines racks crates addons configmaps secrets pods deployments replicasets poddisruptionbudgets"),
		func(other string) bool { return other == resource })
	return kube.User(t,
		rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: strings.Fields("get create update patch delete")},
		rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: others, Verbs: []string{"list", "watch"}})
}
