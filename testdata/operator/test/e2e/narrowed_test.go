package e2e

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr/funcr"
	"github.com/predicategen/predicate-gen/runtime/cacheplan"
	"github.com/predicategen/predicate-gen/runtime/object"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/test/cluster"
	relationsv1 "example.com/widget-operator/test/e2e/api/relations/v1"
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
	plan             func(*ctrl.Options) error
	mgr              ctrl.Manager
	stop             func()
	client           client.Client
	breaker          cluster.Breaker
	// requests holds all but watches, under "". logs holds errors, under "".
	requests, logs, seen journal
	// downloaded counts the bytes of the answers to requests.
	downloaded atomic.Int64
	// onWake, which may be nil, says what follow notes for a request.
	onWake func() string
}

func newNarrowedSite(t testing.TB) *narrowedSite {
	s := &narrowedSite{TB: t, namespace: kube.Namespace(t), other: kube.Namespace(t)}
	s.owner = create(t, &corev1.ServiceAccount{ObjectMeta: named(s.namespace, "owner")})
	return s.again()
}

// planFor returns a plan for one namespaced kind. If it is strict, its label is no package's.
func (s *narrowedSite) planFor(obj client.Object, kind cacheplan.Kind) func(*ctrl.Options) error {
	gvk, err := apiutil.GVKForObject(obj, s.options.Scheme)
	must(s, err)
	kind.Kind = &object.Kind{GVK: gvk, Namespaced: true, Object: obj}
	rules := cacheplan.Rules{Kinds: []cacheplan.Kind{kind}}
	if kind.Strict {
		rules.Labels = map[string]string{"other": "plan"}
	}
	return cacheplan.New(rules).Apply
}

// again returns a site for another manager of the same objects.
func (s *narrowedSite) again() *narrowedSite {
	s = &narrowedSite{TB: s.TB, namespace: s.namespace, other: s.other, owner: s.owner, plan: narrowed.ManagerCache().Apply}
	s.config = s.breaker.Wrap(kube.Config)
	s.config.Wrap(noteRequests(&s.requests))
	s.config.Wrap(spy(func(request *http.Request, response *http.Response) {
		if !request.URL.Query().Has("watch") {
			response.Body = countedBody{response.Body, &s.downloaded}
		}
	}))

	s.options = ctrl.Options{Scheme: runtime.NewScheme(), Cache: within(s.namespace, s.other)}
	s.options.Metrics.BindAddress, s.options.Controller.SkipNameValidation = "0", new(true)
	s.options.Logger = funcr.New(func(_, line string) { s.logs.add("", line) }, funcr.Options{})
	types := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, widgetv1.AddToScheme, gadgetv1.AddToScheme, plantv1.AddToScheme, relationsv1.AddToScheme)
	must(s, types.AddToScheme(s.options.Scheme))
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

type countedBody struct {
	io.ReadCloser
	count *atomic.Int64
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.count.Add(int64(n))
	return n, err
}

// breakOnly returns a breaker for some of the manager's watches.
func (s *narrowedSite) breakOnly(chosen func(*http.Request) bool) *cluster.Breaker {
	breaker := &cluster.Breaker{}
	s.config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		breakable := breaker.Wrap(&rest.Config{}).WrapTransport(next)
		return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
			if chosen(request) {
				return breakable.RoundTrip(request)
			}
			return next.RoundTrip(request)
		})
	})
	return breaker
}

// build applies the plan and makes the manager.
func (s *narrowedSite) build() *narrowedSite {
	s.Helper()
	must(s, s.plan(&s.options))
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

// follow runs the manager with no controller, and returns where each request of some relations is noted at once, under its name.
func (s *narrowedSite) follow(relations ...narrowed.Relation) *journal {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	stop := cluster.Run(s, s.mgr)
	s.stop = func() {
		cancel()
		stop()
	}
	s.mgr.GetCache().WaitForCacheSync(ctx)
	queue := &wakeQueue{site: s}
	for _, relation := range relations {
		source := relation.Source(s.mgr.GetCache())
		must(s, source.Start(ctx, queue))
		must(s, source.WaitForSync(ctx))
	}
	return &queue.woken
}

type wakeQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	site  *narrowedSite
	woken journal
}

func (q *wakeQueue) Add(request reconcile.Request) {
	line := "woken"
	if q.site.onWake != nil {
		line = q.site.onWake()
	}
	q.woken.add(request.Name, line)
}

// awaitCached returns the cached metadata of an object once it has the same version.
func (s *narrowedSite) awaitCached(obj client.Object) *metav1.PartialObjectMetadata {
	s.Helper()
	gvk, err := s.client.GroupVersionKindFor(obj)
	must(s, err)
	cached := &metav1.PartialObjectMetadata{}
	cached.SetGroupVersionKind(gvk)
	cluster.Eventually(s, func() error {
		if err := s.client.Get(s.Context(), client.ObjectKeyFromObject(obj), cached); err != nil || cached.ResourceVersion == obj.GetResourceVersion() {
			return err
		}
		return errors.New("the cache is behind")
	})
	return cached
}

// createMany creates an object for each number below count, several at a time.
func createMany(t testing.TB, count int, newObject func(i int) client.Object) {
	workqueue.ParallelizeUntil(t.Context(), 16, count, func(i int) {
		if err := kube.Client.Create(t.Context(), newObject(i)); err != nil {
			t.Error(err)
		}
	})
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
