package support_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

type widgetController = *watches.Controller[*testapi.Widget]

// controllerWith returns a controller that has only these relations.
func controllerWith(relations ...watches.Relation) widgetController {
	return watches.WidgetController().Without(
		watches.WidgetOwnsConfigMap(), watches.WidgetOwnsSharedConfigMap(), watches.WidgetOwnsSecret(), watches.WidgetOwnsNamespace(),
		watches.WidgetOwnsDeployment(), watches.WidgetOwnsReplicaSet(), watches.WidgetOwnsOwnPod(), watches.WidgetOwnsPod(),
		watches.WidgetOwnsWidget(), watches.WidgetOwnsDeepPod(), watches.WidgetRefsSecret(),
	).Watch(relations...)
}

// controllersRun keeps their names apart, as controller-runtime demands of one process.
var controllersRun atomic.Int32

// runController starts a manager, waits for the first reconcile, and returns the count of those that have ended.
func runController(t *testing.T, s *apiServer, c widgetController, work func(context.Context, client.Client) error) *atomic.Int32 {
	mgr, err := manager.New(&rest.Config{Host: s.url, QPS: -1}, manager.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"},
		MapperProvider: func(*rest.Config, *http.Client) (apimeta.RESTMapper, error) { return s.mapper, nil },
	})
	must(t, err)
	builder, err := c.Named(fmt.Sprint("widget", controllersRun.Add(1))).Builder(ctx, mgr)
	must(t, err)
	wrapped, count := c.Client(mgr.GetClient()), &atomic.Int32{}
	reconciler := c.WithCauses(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, work(ctx, wrapped)
	}))
	must(t, builder.Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		defer count.Add(1)
		return reconciler.Reconcile(ctx, request)
	})))
	running, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(running) }()
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
	})
	eventually(t, "the first reconcile", func() bool { return count.Load() > 0 })
	time.Sleep(300 * time.Millisecond) // Each watch's first event may bring one more.
	return count
}

type findingLog struct {
	mu   sync.Mutex
	text string
}

func (f *findingLog) add(finding watches.AuditFinding) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text += finding.String() + "\n"
}

func (f *findingLog) await(t *testing.T, part string) {
	t.Helper()
	eventually(t, "a finding with "+part, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return strings.Contains(f.text, part)
	})
}

type passesEveryUpdate struct {
	watches.Predicate[*testapi.Widget]
}

func (passesEveryUpdate) Update(event.UpdateEvent) bool { return true }

func TestAPredicateThatEmbedsOursKeepsItsOwnMethods(t *testing.T) {
	s := newAPIServer(t, widget("ns/a"))
	count := runController(t, s, controllerWith().WithPredicate(passesEveryUpdate{watches.WidgetPredicate()}), func(context.Context, client.Client) error { return nil })
	s.send(watch.Modified, widget("ns/a"))
	eventually(t, "a reconcile for the update", func() bool { return count.Load() == 2 })
}

func TestAuditDoesNotAuditAMappingThatItAsks(t *testing.T) {
	readsConfigMap := func(ctx context.Context, c client.Client) error {
		return c.Get(ctx, client.ObjectKey{Namespace: "ns", Name: "c"}, &corev1.ConfigMap{})
	}
	var wrapped atomic.Pointer[client.Client]
	var calls atomic.Int32
	mapping := watches.NewMapping(&corev1.ConfigMap{}, func(ctx context.Context, _ client.Reader, _ *corev1.ConfigMap) (_ []types.NamespacedName, err error) {
		if c := wrapped.Load(); c != nil && calls.Add(1) < 100 {
			err = errors.Join(readsConfigMap(ctx, *c), (*c).List(ctx, &testapi.WidgetList{}))
		}
		return []types.NamespacedName{{Namespace: "ns", Name: "a"}}, err
	})
	widgets := controllerWith(mapping).Audit(func(f watches.AuditFinding) { t.Error(f) })
	runController(t, newAPIServer(t, widget("ns/a"), configMap("ns/c")), widgets, func(ctx context.Context, c client.Client) error {
		wrapped.Store(&c)
		return readsConfigMap(ctx, c)
	})
	if calls.Load() >= 100 {
		t.Error("the mapping's own read made Audit ask it again, without end")
	}
}

func TestAuditCutsNoChainThatAnotherPartyFeeds(t *testing.T) {
	child := deployment("ns/d", controlledBy(widget("ns/a")))
	s, widgets := newAPIServer(t, widget("ns/a"), child), controllerWith(watches.WidgetOwnsDeployment()).Audit(nil)
	store := widgets.Client(fakeCluster(widget("ns/a")).Build())
	var mirrored atomic.Int32
	runController(t, s, widgets, func(ctx context.Context, c client.Client) error {
		seen, owner := deployment("ns/d"), widget("ns/a")
		if err := c.Get(ctx, client.ObjectKeyFromObject(seen), seen); err != nil || seen.Status.ReadyReplicas == mirrored.Load() {
			return err
		}
		defer mirrored.Store(seen.Status.ReadyReplicas)
		defer s.send(watch.Modified, widget("ns/a")) // The event of the write below, which is dropped.
		return errors.Join(store.Get(ctx, client.ObjectKeyFromObject(owner), owner), store.Update(ctx, owner))
	})
	for range 12 {
		child.Status.ReadyReplicas++
		s.send(watch.Modified, child)
		eventually(t, "the mirrored count", func() bool { return mirrored.Load() == child.Status.ReadyReplicas })
	}
	if summary := widgets.AuditSummary(); strings.Contains(summary, "Audit cut") || !strings.Contains(summary, "fields={spec.replicas,status.readyReplicas}") {
		t.Error(summary)
	}
}

func TestAuditExpectsNoRetryAfterATerminalError(t *testing.T) {
	child := deployment("ns/d", controlledBy(widget("ns/a")))
	s, findings := newAPIServer(t, widget("ns/a"), child), &findingLog{}
	widgets := controllerWith(watches.WidgetOwnsDeployment()).Audit(findings.add)
	store := widgets.Client(fakeCluster().Build())
	runController(t, s, widgets, func(ctx context.Context, c client.Client) error {
		seen := deployment("ns/d")
		if err := c.Get(ctx, client.ObjectKeyFromObject(seen), seen); err != nil || seen.Status.ReadyReplicas == 0 {
			return reconcile.TerminalError(errors.New("not ready"))
		}
		return store.Create(ctx, configMap("ns/made"))
	})
	child.Status.ReadyReplicas = 1
	s.send(watch.Modified, child)
	findings.await(t, "(status.readyReplicas) led the reconcile of ns/a to create ConfigMap ns/made")
}

func TestAuditNamesAReadThatAFilterHides(t *testing.T) {
	shard := predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetLabels()["shard"] == "1" })
	for name, widgets := range map[string]widgetController{
		"the controller's": controllerWith(watches.WidgetRefsSecret()).Filter(shard),
		"the relation's":   controllerWith(watches.WidgetRefsSecret().Filter(shard)),
	} {
		t.Run(name, func(t *testing.T) {
			s, findings := newAPIServer(t, labelled(naming("ns/a", "tls"), "shard", "1"), secret("ns/tls")), &findingLog{}
			runController(t, s, widgets.Audit(findings.add), func(ctx context.Context, c client.Client) error {
				return errors.Join(c.Get(ctx, client.ObjectKey{Namespace: "ns", Name: "a"}, &testapi.Widget{}),
					c.Get(ctx, client.ObjectKey{Namespace: "ns", Name: "tls"}, &corev1.Secret{}))
			})
			findings.await(t, "read Secret ns/tls, and a change to it would not wake it. To cover it, write a Filter that lets this Secret in")
		})
	}
}

func TestAuditNamesAListOfAKindThatOnlyARefWatches(t *testing.T) {
	findings := &findingLog{}
	runController(t, newAPIServer(t, widget("ns/a")), controllerWith(watches.WidgetRefsSecret()).Audit(findings.add), func(ctx context.Context, c client.Client) error {
		return c.List(ctx, &corev1.SecretList{}, client.MatchingLabels{"ca": "true"})
	})
	findings.await(t, "listed Secret, and a change to that list would not wake it")
}
