package e2e

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/test/cluster"
	gadgetv1 "example.com/widget-operator/test/e2e/api/v1"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

const (
	cacheLabelKey   = "app.kubernetes.io/managed-by"
	dropsCacheLabel = `{"metadata":{"labels":{"` + cacheLabelKey + `":null}}}`
)

// narrowedSite is a manager under the plan of test/narrowed, in two namespaces, with one owner.
type narrowedSite struct {
	testing.TB
	namespace, other string
	owner            *corev1.ServiceAccount
	config           *rest.Config
	options          ctrl.Options
	mgr              ctrl.Manager
	client           client.Client
	breaker          cluster.Breaker
	// requests holds all but watches, under "". logs holds errors, under "".
	requests, logs, seen journal
}

func newNarrowedSite(t testing.TB) *narrowedSite {
	s := &narrowedSite{TB: t, namespace: kube.Namespace(t), other: kube.Namespace(t)}
	s.owner = create(t, &corev1.ServiceAccount{ObjectMeta: named(s.namespace, "owner")})
	s.config = s.breaker.Wrap(kube.Config)
	s.config.Wrap(noteRequests(&s.requests))

	s.options = ctrl.Options{Scheme: runtime.NewScheme(), Cache: within(s.namespace, s.other)}
	s.options.Metrics.BindAddress, s.options.Controller.SkipNameValidation = "0", new(true)
	s.options.Logger = funcr.New(func(_, line string) { s.logs.add("", line) }, funcr.Options{})
	types := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, widgetv1.AddToScheme, gadgetv1.AddToScheme, plantv1.AddToScheme)
	must(t, types.AddToScheme(s.options.Scheme))
	return s
}

// noteRequests writes each request for objects to j, except watches.
func noteRequests(j *journal) func(http.RoundTripper) http.RoundTripper {
	return spy(func(request *http.Request, _ *http.Response) {
		if strings.Contains(request.URL.Path, "/namespaces/") && request.URL.Query().Get("watch") == "" {
			j.add("", request.Method+" "+request.URL.Path)
		}
	})
}

// build applies the plan and makes the manager.
func (s *narrowedSite) build() *narrowedSite {
	s.Helper()
	must(s, narrowed.ManagerCache().Apply(&s.options))
	var err error
	s.mgr, err = ctrl.NewManager(s.config, s.options)
	must(s, err)
	s.client = s.mgr.GetClient()
	return s
}

// run starts the generated controller, and returns after the owner's first reconcile. work may be nil.
func (s *narrowedSite) run(work func(context.Context) error) *narrowedSite {
	s.Helper()
	return s.runController(narrowed.ServiceAccountController(), work)
}

func (s *narrowedSite) runController(owners *narrowed.Controller[*corev1.ServiceAccount], work func(context.Context) error) *narrowedSite {
	s.Helper()
	s.client = owners.Client(s.mgr.GetClient())
	must(s, owners.Complete(s.Context(), s.mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (_ reconcile.Result, err error) {
		if work != nil && request.Name == s.owner.Name {
			err = work(ctx)
		}
		s.seen.add(request.Name, asLines(narrowed.Causes(ctx))...)
		return reconcile.Result{}, err
	})))
	cluster.Run(s, s.mgr)
	s.seen.await(s, s.owner.Name, "create ServiceAccount")
	return s
}

// child creates an object of the owner's.
func child[C client.Object](s *narrowedSite, relation ownerSetter[C], obj C) C {
	s.Helper()
	must(s, relation.SetOwner(s.owner, obj))
	return create(s, obj)
}

// oldChild creates an object of the owner's as the operator did before it had the marker.
func oldChild[C client.Object](s *narrowedSite, relation ownerSetter[C], obj C) C {
	s.Helper()
	must(s, relation.SetOwner(s.owner, obj))
	delete(obj.GetLabels(), cacheLabelKey)
	return create(s, obj)
}

// below creates what Kubernetes' controllers would for a Deployment, with some labels.
func below(t testing.TB, deployment *appsv1.Deployment, labels map[string]string) (*appsv1.ReplicaSet, *corev1.Pod) {
	t.Helper()
	meta := metav1.ObjectMeta{Namespace: deployment.Namespace, Name: deployment.Name, Labels: labels}
	replicaSet := &appsv1.ReplicaSet{ObjectMeta: *meta.DeepCopy(), Spec: appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template}}
	must(t, ctrl.SetControllerReference(deployment, replicaSet, kube.Scheme))
	pod := &corev1.Pod{ObjectMeta: *meta.DeepCopy(), Spec: deployment.Spec.Template.Spec}
	must(t, ctrl.SetControllerReference(create(t, replicaSet), pod, kube.Scheme))
	return replicaSet, create(t, pod)
}

func labelledDeployment(namespace, name string) *appsv1.Deployment {
	labels := narrowed.ManagerCache().Labels()
	labels["app"] = name
	return &appsv1.Deployment{ObjectMeta: named(namespace, name), Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web"}}},
		},
	}}
}

func hasCacheLabel[O client.Object](obj O) bool {
	return obj.GetLabels()[cacheLabelKey] == "widget-operator"
}

// childNames returns what a relation's List finds through the manager's client.
func childNames[C client.Object](s *narrowedSite, relation childLister[C]) (names []string) {
	s.Helper()
	children, err := relation.List(s.Context(), s.client, s.owner)
	must(s, err)
	for _, obj := range children {
		names = append(names, obj.GetName())
	}
	return names
}

// listNames returns the sorted names that a List finds.
func listNames(t testing.TB, reader client.Reader, list client.ObjectList, opts ...client.ListOption) (names []string) {
	t.Helper()
	must(t, reader.List(t.Context(), list, opts...))
	must(t, apimeta.EachListItem(list, func(item runtime.Object) error {
		names = append(names, item.(client.Object).GetName())
		return nil
	}))
	slices.Sort(names)
	return names
}

// wantMention requires an error that holds each of some texts.
func wantMention(t testing.TB, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
}

// An Ownership is both of these, with or without metadataOnly.
type (
	ownerSetter[C client.Object] interface {
		SetOwner(*corev1.ServiceAccount, C) error
	}
	childLister[C client.Object] interface {
		List(context.Context, client.Reader, *corev1.ServiceAccount) ([]C, error)
	}
)
