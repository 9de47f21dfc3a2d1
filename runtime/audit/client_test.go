package audit_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

var ctx = context.Background()

// idleClient answers every call at once, so that a wrapper's own cost shows.
type idleClient struct {
	client.Client
	status client.SubResourceWriter
}

func (idleClient) Get(_ context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	obj.SetNamespace(key.Namespace)
	obj.SetName(key.Name)
	obj.SetResourceVersion("1")
	return nil
}

func (idleClient) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

func (idleClient) Update(context.Context, client.Object, ...client.UpdateOption) error { return nil }

func (c idleClient) Status() client.SubResourceWriter { return c.status }

type idleStatus struct{ client.SubResourceWriter }

func (idleStatus) Update(context.Context, client.Object, ...client.SubResourceUpdateOption) error {
	return nil
}

// startAudit starts only Audit's source, which is the first.
func startAudit(tb testing.TB, widgets WidgetController, informers cache.Cache) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	running, stop := context.WithCancel(ctx)
	tb.Cleanup(stop)
	tb.Cleanup(queue.ShutDown)
	Must(tb, widgets.Sources(informers)[0].Start(running, queue))
}

// typicalReconcile returns one that gets its Widget and a child, lists children and writes twice. widgets may be nil.
func typicalReconcile(tb testing.TB, widgets *watches.Controller[*testapi.Widget]) func() {
	var c client.Client = idleClient{FakeCluster().Build(), idleStatus{}}
	owner, child, children := Widget("ns/a"), ConfigMap("ns/a", ControlledBy(Widget("ns/a"))), &corev1.SecretList{}
	var reconciler reconcile.Reconciler = reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, errors.Join(c.Get(ctx, request.NamespacedName, owner), c.Get(ctx, request.NamespacedName, child),
			c.List(ctx, children), c.Update(ctx, child), c.Status().Update(ctx, owner))
	})
	if widgets != nil {
		startAudit(tb, widgets, NewAPIServer(tb).StartCache(tb))
		c, reconciler = widgets.Client(c), widgets.WithCauses(reconciler)
	}
	request := reconcile.Request{NamespacedName: client.ObjectKeyFromObject(owner)}
	return func() {
		if _, err := reconciler.Reconcile(ctx, request); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestAuditAllocatesNothingWhileItIsOff(t *testing.T) {
	Want(t, "allocations", testing.AllocsPerRun(100, typicalReconcile(t, watches.WidgetController())), testing.AllocsPerRun(100, typicalReconcile(t, nil)))
}

// BenchmarkAudit measures what the controller's wrappers add to a reconcile that makes five calls.
func BenchmarkAudit(b *testing.B) {
	for _, audited := range []bool{false, true} {
		b.Run(fmt.Sprint("audit=", audited), func(b *testing.B) {
			widgets := watches.WidgetController()
			if audited {
				widgets.Audit(func(f watches.AuditFinding) { b.Error(f) })
			}
			bare, wrapped := typicalReconcile(b, nil), typicalReconcile(b, widgets)
			without, with := Alternate(b, bare, wrapped)
			b.ReportMetric(with-without, "added-ns")
			b.ReportMetric(with/without, "time/bare")
			b.ReportMetric(testing.AllocsPerRun(100, wrapped)-testing.AllocsPerRun(100, bare), "added-allocs")
		})
	}
}

func TestAuditKnowsWhichReadsAreCovered(t *testing.T) {
	a := Naming("ns/a", "tls")
	objects := []client.Object{
		a, Widget("ns/sibling"), Widget("ns/child", ControlledBy(a)), Secret("ns/tls"), Secret("ns/other"), Named(&corev1.Service{}, "ns/web"),
		ConfigMap("ns/ours", ControlledBy(a)), ConfigMap("ns/theirs", ControlledBy(Widget("ns/sibling"))), ConfigMap("ns/free"),
	}
	get := func(obj client.Object) func(context.Context, client.Client) error {
		return func(ctx context.Context, c client.Client) error {
			return client.IgnoreNotFound(c.Get(ctx, client.ObjectKeyFromObject(obj), obj))
		}
	}
	list := func(list client.ObjectList) func(context.Context, client.Client) error {
		return func(ctx context.Context, c client.Client) error { return c.List(ctx, list, client.InNamespace("ns")) }
	}
	const cover = ", and no marker covers that. Write +kube:reads:type="
	informers := NewAPIServer(t, objects[:5]...).StartCache(t)
	Must(t, watches.WidgetRefsSecret().Register(ctx, informers))
	for name, test := range map[string]struct {
		read func(context.Context, client.Client) error
		want string
	}{
		"its own object":     {get(Widget("ns/a")), ""},
		"a child":            {get(ConfigMap("ns/ours")), ""},
		"a child, partially": {get(MetadataOf(ConfigMap("ns/ours"))), ""},
		"a missing child":    {get(ConfigMap("ns/missing")), ""},
		"a target":           {get(Secret("ns/tls")), ""},
		"the children":       {list(&corev1.ConfigMapList{}), ""},
		"an adopted child": {func(ctx context.Context, c client.Client) error {
			child := ConfigMap("ns/free")
			return errors.Join(get(child)(ctx, c), watches.WidgetOwnsConfigMap().SetOwner(a, child), c.Update(ctx, child))
		}, ""},
		"a sibling":             {get(Widget("ns/sibling")), "read Widget ns/sibling" + cover + "Widget"},
		"another's child":       {get(ConfigMap("ns/theirs")), "read ConfigMap ns/theirs" + cover + "core/v1.ConfigMap"},
		"no target":             {get(MetadataOf(Secret("ns/other"))), "read Secret ns/other" + cover + "core/v1.Secret,metadataOnly=true"},
		"missing and not owned": {get(Named(&corev1.Service{}, "ns/missing")), "read Service ns/missing" + cover + "core/v1.Service"},
		"an unwatched kind":     {list(&corev1.ServiceList{}), "listed Service in namespace ns" + cover + "core/v1.Service"},
		"a kind of targets":     {list(&corev1.SecretList{}), "listed Secret in namespace ns" + cover + "core/v1.Secret"},
		"another context": {func(_ context.Context, c client.Client) error { return get(ConfigMap("ns/theirs"))(context.TODO(), c) },
			"read ConfigMap ns/theirs" + cover + "core/v1.ConfigMap"},
	} {
		var copies []client.Object
		for _, obj := range objects {
			copies = append(copies, CopyOf(obj))
		}
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			var got []string
			widgets := ControllerWith(watches.WidgetOwnsConfigMap(), watches.WidgetOwnsWidget(), watches.WidgetRefsSecret()).Audit(func(f watches.AuditFinding) {
				mu.Lock()
				defer mu.Unlock()
				text, _, _ := strings.Cut(strings.TrimPrefix(f.String(), "The reconcile of ns/a "), ". Such a watch")
				got = append(got, text)
			})
			startAudit(t, widgets, informers)
			c := widgets.Client(FakeCluster(copies...).Build())
			_, err := widgets.WithCauses(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
				// The last read is never covered, and so shows that the questions have been asked.
				return reconcile.Result{}, errors.Join(test.read(ctx, c), list(&corev1.LimitRangeList{})(ctx, c))
			})).Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(a)})
			Must(t, err)
			Eventually(t, "the findings", func() bool {
				mu.Lock()
				defer mu.Unlock()
				return len(got) > 0 && (test.want == "" || len(got) > 1)
			})
			mu.Lock()
			defer mu.Unlock()
			Want(t, "findings", strings.Join(slices.DeleteFunc(got, func(text string) bool { return strings.Contains(text, "LimitRange") }), "; "), test.want)
			if summary := widgets.AuditSummary(); !strings.Contains(summary, "call AuditIn") || !strings.Contains(summary, "not clean") {
				t.Errorf("without a manager, the summary must say that nothing was followed:\n%s", summary)
			}
		})
	}
}

// slowClient holds each read back until it is released.
type slowClient struct {
	idleClient
	entered, released chan struct{}
}

func (c slowClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	c.entered <- struct{}{}
	<-c.released
	return c.idleClient.Get(ctx, key, obj)
}

func (c slowClient) List(ctx context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*corev1.SecretList).Items = []corev1.Secret{*Secret("ns/late")}
	return c.Get(ctx, client.ObjectKey{}, &corev1.Secret{})
}

func TestAuditIgnoresAGoroutineThatOutlivesItsReconcile(t *testing.T) {
	widgets, idle := watches.WidgetController().Audit(func(watches.AuditFinding) {}), idleClient{Client: FakeCluster().Build()}
	slow := slowClient{idle, make(chan struct{}), make(chan struct{})}
	startAudit(t, widgets, NewAPIServer(t).StartCache(t))
	c, reader := widgets.Client(idle), widgets.Reader(slow)
	run := func(name string, work func(context.Context)) {
		_, err := widgets.WithCauses(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			work(ctx)
			return reconcile.Result{}, nil
		})).Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: "ns", Name: name}})
		Must(t, err)
	}
	var first context.Context
	results := make(chan error)
	run("a", func(ctx context.Context) {
		first = ctx
		go func() { results <- reader.Get(ctx, client.ObjectKey{Namespace: "ns", Name: "late"}, &corev1.Secret{}) }()
		go func() { results <- reader.List(ctx, &corev1.SecretList{}) }()
		<-slow.entered
		<-slow.entered
	})
	run("b", func(context.Context) {
		go func() { results <- c.Update(first, ConfigMap("ns/late")) }()
		Must(t, <-results)
	})
	// The advice for this read shows that both reconciles of a have been judged.
	run("a", func(ctx context.Context) { Must(t, c.List(ctx, &corev1.LimitRangeList{})) })
	Eventually(t, "the advice", func() bool { return strings.Contains(widgets.AuditSummary(), "type=core/v1.LimitRange") })
	Want(t, "states after a write", fmt.Sprint(widgets.Auditor().States()), "map[LimitRange:NotExercised]")
	close(slow.released)
	Must(t, errors.Join(<-results, <-results))
	Want(t, "states after two reads", fmt.Sprint(widgets.Auditor().States()), "map[LimitRange:NotExercised]")
}
