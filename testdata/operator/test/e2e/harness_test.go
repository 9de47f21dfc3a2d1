package e2e

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/internal/controller"
	"example.com/widget-operator/test/cluster"
)

// operator is the example operator, running in two namespaces with only the role in config/rbac.
type operator struct {
	testing.TB
	namespace, dashboards string
	user                  *rest.Config
	mgr                   ctrl.Manager
	stop                  func()
	breaker               cluster.Breaker
	// unaudited is for a test that counts reconciles or requests, which Audit adds to.
	unaudited bool
	// plan takes the place of the operator's own, if it is set.
	plan func(*ctrl.Options) error

	reconciles atomic.Int64
	causes     journal
	flushes    int
}

// wiring adds the reconciler to a manager.
type wiring func(*controller.WidgetReconciler, context.Context, ctrl.Manager) error

func newOperator(t testing.TB) *operator {
	return &operator{TB: t, namespace: kube.Namespace(t), dashboards: kube.Namespace(t), user: operatorUser(t)}
}

func operatorUser(t testing.TB) *rest.Config {
	return kube.User(t, readRole(t, moduleRoot+"/config/rbac/role.yaml").Rules...)
}

// startOperator starts the operator as cmd/main.go does, under Audit. Any finding fails the test.
func startOperator(t testing.TB) *operator {
	return newOperator(t).start((*controller.WidgetReconciler).SetupWithManager, true)
}

func startUnauditedOperator(t testing.TB) *operator {
	o := newOperator(t)
	o.unaudited = true
	return o.start((*controller.WidgetReconciler).SetupWithManager, true)
}

// startOperatorWith applies no cache plan.
func startOperatorWith(t testing.TB, setup wiring) *operator {
	o := newOperator(t)
	o.unaudited = true
	return o.start(setup, false)
}

func (o *operator) start(setup wiring, narrowCache bool) *operator {
	options := ctrl.Options{Cache: within(o.namespace, o.dashboards)}
	if o.plan != nil {
		must(o, o.plan(&options))
	} else if narrowCache {
		must(o, watches.ManagerCache().Apply(&options))
	}
	o.mgr = kube.NewManager(o, o.breaker.Wrap(o.user), options)
	reconciler := &controller.WidgetReconciler{
		Client:             observedClient{o.mgr.GetClient(), o},
		APIReader:          o.mgr.GetAPIReader(),
		DashboardNamespace: o.dashboards,
		HashKey:            hashKey,
	}
	if !o.unaudited {
		reconciler.Audit = func(finding watches.AuditFinding) { o.Error(finding) }
	}
	must(o, setup(reconciler, o.Context(), o.mgr))
	o.stop = cluster.Run(o, o.mgr)
	return o
}

// observedClient notes each reconcile, which begins by reading its Widget.
type observedClient struct {
	client.Client
	operator *operator
}

func (c observedClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	if _, ok := obj.(*widgetv1.Widget); ok {
		c.operator.reconciles.Add(1)
		c.operator.causes.add(key.Name, asLines(watches.Causes(ctx))...)
	}
	return c.Client.Get(ctx, key, obj, opts...)
}

// family is a Widget and its children.
type family struct {
	widget              *widgetv1.Widget
	deployment          *appsv1.Deployment
	budget              *policyv1.PodDisruptionBudget
	settings, dashboard *corev1.ConfigMap
}

// add creates a Widget, and waits until the operator has dealt with it.
func (o *operator) add(widget *widgetv1.Widget) family {
	o.Helper()
	return o.familyOf(create(o, widget))
}

func (o *operator) familyOf(widget *widgetv1.Widget) family {
	o.Helper()
	meta := named(widget.Namespace, widget.Name)
	return family{
		widget:     await(o, widget, func(w *widgetv1.Widget) bool { return w.Status.ObservedGeneration == w.Generation }),
		deployment: await(o, &appsv1.Deployment{ObjectMeta: meta}, exists),
		budget:     await(o, &policyv1.PodDisruptionBudget{ObjectMeta: meta}, exists),
		settings:   await(o, &corev1.ConfigMap{ObjectMeta: meta}, exists),
		dashboard:  await(o, &corev1.ConfigMap{ObjectMeta: named(o.dashboards, widget.Namespace+"."+widget.Name)}, exists),
	}
}

// addPod does the work of the Deployment and ReplicaSet controllers.
func (o *operator) addPod(f family) (*appsv1.ReplicaSet, *corev1.Pod) {
	o.Helper()
	return below(o, f.deployment, f.deployment.Spec.Template.Labels)
}

// flush returns once every earlier event of every owned kind has been reconciled.
func (o *operator) flush() {
	o.Helper()
	o.flushes++
	name := fmt.Sprint("flush-", o.flushes)
	f := o.add(newWidget(o.namespace, name))
	for _, child := range []string{"Deployment", "PodDisruptionBudget", "ConfigMap " + o.namespace, "ConfigMap " + o.dashboards} {
		o.causes.await(o, name, "create "+child)
	}
	// An event leads to the Widget only once the links above it are cached.
	_, pod := o.addPod(f)
	o.causes.await(o, name, "create ReplicaSet")
	patchStatus(o, pod, `{"phase":"Running"}`)
	o.causes.await(o, name, "update Pod ")
}

func readRole(t testing.TB, path string) *rbacv1.ClusterRole {
	text, err := os.ReadFile(path)
	must(t, err)
	role := &rbacv1.ClusterRole{}
	must(t, yaml.UnmarshalStrict(text, role))
	return role
}
