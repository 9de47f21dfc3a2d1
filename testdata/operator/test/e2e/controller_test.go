package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/test/cluster"
	gadgetv1 "example.com/widget-operator/test/e2e/api/v1"
	gadgetwatches "example.com/widget-operator/test/e2e/api/v1/watches"
)

func newGadget(namespace, name string, secrets ...corev1.SecretReference) *gadgetv1.Gadget {
	return &gadgetv1.Gadget{ObjectMeta: named(namespace, name), Secrets: secrets}
}

// awaitWatches returns once a Gadget controller has dealt with what it found at start-up.
func awaitWatches(t *testing.T, seen *journal, names ...string) {
	t.Helper()
	for _, name := range names {
		seen.await(t, name, "create Gadget")
		seen.take(name)
	}
}

func TestASecretWakesExactlyItsReferrers(t *testing.T) {
	t.Parallel()
	here, there := kube.Namespace(t), kube.Namespace(t)
	referrers, others := []string{"local", "remote", "twice"}, []string{"other-name", "other-namespace", "points-away", "none"}
	create(t, newGadget(here, "local", corev1.SecretReference{Name: "tls"}))
	create(t, newGadget(there, "remote", corev1.SecretReference{Name: "ca"}, corev1.SecretReference{Namespace: here, Name: "tls"}))
	create(t, newGadget(here, "twice", corev1.SecretReference{Name: "tls"}, corev1.SecretReference{Namespace: here, Name: "tls"}))
	create(t, newGadget(here, "other-name", corev1.SecretReference{Name: "ca"}))
	create(t, newGadget(there, "other-namespace", corev1.SecretReference{Name: "tls"}))
	create(t, newGadget(here, "points-away", corev1.SecretReference{Namespace: there, Name: "tls"}))
	create(t, newGadget(here, "none"))
	create(t, newGadget(here, "flush", corev1.SecretReference{Name: "flush"}))
	flush := create(t, &corev1.Secret{ObjectMeta: named(here, "flush")})

	var seen journal
	mgr := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(here, there)})
	must(t, gadgetwatches.GadgetController().Complete(t.Context(), mgr, noteCauses(&seen, gadgetwatches.Causes)))
	cluster.Run(t, mgr)
	awaitWatches(t, &seen, slices.Concat(referrers, others, []string{"flush"})...)

	secret := &corev1.Secret{ObjectMeta: named(here, "tls")}
	for i, step := range []struct {
		name  string
		act   func()
		cause []string
	}{
		{"creation", func() { create(t, secret) }, []string{"create Secret " + here + "/tls"}},
		{"edit", func() { patch(t, secret, `{"stringData":{"key":"hunter2"}}`) }, []string{"update Secret " + here + "/tls (data)"}},
		{"unwatched edit", func() { patch(t, secret, `{"metadata":{"labels":{"a":"b"}}}`) }, nil},
		{"deletion", func() { remove(t, secret) }, []string{"delete Secret " + here + "/tls"}},
	} {
		step.act()
		patch(t, flush, fmt.Sprintf(`{"stringData":{"step":"%d"}}`, i))
		seen.await(t, "flush", "update Secret")
		seen.take("flush")
		for _, name := range referrers {
			wantEqual(t, step.name+" wakes "+name, seen.take(name), step.cause)
		}
		for _, name := range others {
			wantEqual(t, step.name+" wakes "+name, seen.take(name), nil)
		}
	}
}

func TestTwoControllersShareOneIndex(t *testing.T) {
	t.Parallel()
	namespace, reference := kube.Namespace(t), gadgetwatches.GadgetRefsSecret()
	create(t, newGadget(namespace, "shared", corev1.SecretReference{Name: "tls"}))

	var first, second journal
	mgr := kube.NewManager(t, kube.Config, ctrl.Options{})
	must(t, gadgetwatches.GadgetController().Complete(t.Context(), mgr, noteCauses(&first, gadgetwatches.Causes)))
	must(t, gadgetwatches.GadgetController().Complete(t.Context(), mgr, noteCauses(&second, gadgetwatches.Causes)))
	cluster.Run(t, mgr)
	awaitWatches(t, &first, "shared")
	awaitWatches(t, &second, "shared")
	// A third, wired by hand, joins a manager that is running.
	var third journal
	must(t, ctrl.NewControllerManagedBy(mgr).Named("late").WatchesRawSource(reference.Source(mgr.GetCache())).Complete(&third))

	create(t, &corev1.Secret{ObjectMeta: named(namespace, "tls")})
	first.await(t, "shared", "create Secret")
	second.await(t, "shared", "create Secret")
	third.await(t, "shared", "reconciled")

	informer, err := mgr.GetCache().GetInformer(t.Context(), &gadgetv1.Gadget{})
	must(t, err)
	indexes := slices.Sorted(maps.Keys(informer.(toolscache.SharedIndexInformer).GetIndexer().GetIndexers()))
	wantEqual(t, "indexes", indexes, []string{"field:" + reference.IndexName(), toolscache.NamespaceIndex})
}

func TestTheGeneratedRoleStartsEveryWatch(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, moduleRoot, controllerGen(t), "rbac:roleName=watcher", "paths=./api/v1/watches", "output:rbac:dir="+dir)
	role := readRole(t, filepath.Join(dir, "role.yaml"))
	var granted []string
	for _, rule := range role.Rules {
		wantEqual(t, "verbs", rule.Verbs, []string{"get", "list", "watch"})
		for _, resource := range rule.Resources {
			granted = append(granted, strings.Join(rule.APIGroups, ",")+"/"+resource)
		}
	}
	wantEqual(t, "resources", granted, []string{
		"/configmaps", "/pods", "/secrets", "apps/deployments", "apps/replicasets", "example.com/widgets", "policy/poddisruptionbudgets",
	})

	// Without a right to watch, an informer would still limp along on lists.
	user := kube.User(t, role.Rules...)
	var answers journal
	user.Wrap(spy(func(request *http.Request, response *http.Response) {
		if request.URL.Query().Get("watch") == "true" {
			answers.add(filepath.Base(request.URL.Path), response.Status)
		}
	}))
	var seen journal
	mgr := kube.NewManager(t, user, ctrl.Options{})
	must(t, watches.WidgetController().Complete(t.Context(), mgr, &seen))
	cluster.Run(t, mgr)
	create(t, newWidget(kube.Namespace(t), "least-privilege"))
	seen.await(t, "least-privilege", "reconciled")
	for _, resource := range granted {
		answers.await(t, filepath.Base(resource), "200")
	}
}

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func spy(observe func(*http.Request, *http.Response)) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper {
		return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err == nil {
				observe(request, response)
			}
			return response, err
		})
	}
}

func TestMetadataOnlyFetchesNoFullObject(t *testing.T) {
	t.Parallel()
	namespace := kube.Namespace(t)
	widget := newWidget(namespace, "subject")
	widget.Spec.TLSSecret = "tls"
	create(t, widget)
	secret := create(t, &corev1.Secret{ObjectMeta: named(namespace, "tls")})

	var requests, seen journal
	config := rest.CopyConfig(kube.Config)
	config.Wrap(spy(func(request *http.Request, _ *http.Response) {
		if strings.Contains(request.URL.Path, "/secrets") {
			requests.add("secrets", request.Header.Get("Accept"))
		}
	}))
	opts := within(namespace)
	opts.ReaderFailOnMissingInformer = true
	mgr := kube.NewManager(t, config, ctrl.Options{Cache: opts})
	must(t, watches.WidgetController().Complete(t.Context(), mgr, noteCauses(&seen, watches.Causes)))
	cluster.Run(t, mgr)
	seen.await(t, "subject", "create Secret")

	patch(t, secret, `{"stringData":{"tls.key":"new"}}`)
	seen.await(t, "subject", "update Secret")

	requests.await(t, "secrets", "")
	for _, accept := range requests.take("secrets") {
		if first, _, _ := strings.Cut(accept, ","); !strings.Contains(first, "as=PartialObjectMetadata") {
			t.Errorf("asked for Secrets as %s", accept)
		}
	}
	err := mgr.GetCache().Get(t.Context(), client.ObjectKeyFromObject(secret), &corev1.Secret{})
	if _, ok := errors.AsType[*cache.ErrResourceNotCached](err); !ok {
		t.Errorf("reading a full Secret from the cache: got %v, want that the kind is not cached", err)
	}
}

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// notingQueue shows which events have been handled while no worker is free.
type notingQueue struct {
	requestQueue
	queued *journal
}

func (q notingQueue) Add(request reconcile.Request) {
	q.requestQueue.Add(request)
	q.queued.add(request.Name, "queued")
}

func TestCausesMergeWhileARequestWaits(t *testing.T) {
	t.Parallel()
	namespace := kube.Namespace(t)
	var secrets []corev1.SecretReference
	for i := range 20 {
		secrets = append(secrets, corev1.SecretReference{Name: fmt.Sprint("secret-", i)})
	}
	edited := create(t, newGadget(namespace, "edited"))
	create(t, newGadget(namespace, "flooded", secrets...))
	create(t, newGadget(namespace, "flush-secret", corev1.SecretReference{Name: "flush"}))

	// While "blocker" holds the one worker, the other requests wait in the queue.
	var seen, logged, queued journal
	release := make(chan struct{})
	note := noteCauses(&seen, gadgetwatches.Causes)
	reconciler := reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		result, err := note.Reconcile(ctx, request)
		if request.Name == "blocker" {
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return result, err
	})
	log := funcr.New(func(_, line string) { logged.add("log", line) }, funcr.Options{Verbosity: 1})
	mgr := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(namespace), Logger: log})
	gadgets := gadgetwatches.GadgetController()
	builder, err := gadgets.Builder(t.Context(), mgr)
	must(t, err)
	must(t, builder.WithOptions(controller.Options{NewQueue: func(_ string, limiter workqueue.TypedRateLimiter[reconcile.Request]) requestQueue {
		return notingQueue{workqueue.NewTypedRateLimitingQueue(limiter), &queued}
	}}).Complete(gadgets.WithCauses(reconciler)))
	cluster.Run(t, mgr)
	awaitWatches(t, &seen, "edited", "flooded")
	create(t, newGadget(namespace, "blocker"))
	seen.await(t, "blocker", "create Gadget")

	var want []string
	for _, secret := range secrets {
		create(t, &corev1.Secret{ObjectMeta: named(namespace, secret.Name)})
		want = append(want, "create Secret "+namespace+"/"+secret.Name)
	}
	patch(t, edited, `{"metadata":{"labels":{"a":"b"}}}`)
	patch(t, edited, `{"metadata":{"annotations":{"password":"hunter2"}}}`)
	patch(t, edited, `{"metadata":{"labels":{"a":"c"}}}`)
	create(t, newGadget(namespace, "flush"))
	queued.await(t, "flush", "")
	queued.take("flush-secret")
	create(t, &corev1.Secret{ObjectMeta: named(namespace, "flush")})
	queued.await(t, "flush-secret", "")
	close(release)

	seen.await(t, "edited", "update")
	wantEqual(t, "merged causes", seen.take("edited"), []string{"update Gadget " + namespace + "/edited (metadata.annotations, metadata.labels)"})
	seen.await(t, "flooded", "create Secret")
	wantEqual(t, "causes in a flood", seen.take("flooded"), want[:16])

	text := strings.Join(logged.take("log"), "\n")
	wantEqual(t, "the log names the paths", strings.Contains(text, "(metadata.annotations, metadata.labels)"), true)
	wantEqual(t, "the log keeps causes apart", strings.Contains(text, want[0]+"; "+want[1]), true)
	wantEqual(t, "the log counts what was left out", strings.Contains(text, `"omitted"=4`), true)
	wantEqual(t, "the log holds a value", strings.Contains(text, "hunter2"), false)
}
