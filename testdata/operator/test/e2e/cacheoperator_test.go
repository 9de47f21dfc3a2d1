package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/internal/controller"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

func (f family) children() []client.Object {
	return []client.Object{f.deployment, f.budget, f.settings, f.dashboard}
}

// awaitLabelled waits until each child has the label, and requires that none was replaced.
func (f family) awaitLabelled(t testing.TB) {
	t.Helper()
	now := family{f.widget, await(t, f.deployment, hasCacheLabel), await(t, f.budget, hasCacheLabel), await(t, f.settings, hasCacheLabel), await(t, f.dashboard, hasCacheLabel)}
	for i, obj := range now.children() {
		wantEqual(t, fmt.Sprintf("the UID of %T", obj), obj.GetUID(), f.children()[i].GetUID())
	}
}

func TestChildrenFromBeforeTheMarkerAreFoundAndLabelled(t *testing.T) {
	t.Parallel()
	before := startOperator(t)
	f := before.add(newWidget(before.namespace, "subject"))
	before.stop()
	for _, obj := range f.children() {
		patch(t, obj, dropsCacheLabel)
	}
	patch(t, f.deployment, `{"spec":{"template":`+dropsCacheLabel+`}}`)
	_, pod := before.addPod(f)
	wantEqual(t, "the old Pod has the label", hasCacheLabel(pod), false)
	patchStatus(t, pod, `{"phase":"Running"}`)

	after := &operator{TB: t, namespace: before.namespace, dashboards: before.dashboards, user: before.user}
	after.start((*controller.WidgetReconciler).SetupWithManager, true)
	f.awaitLabelled(t)
	await(t, f.deployment, func(d *appsv1.Deployment) bool { return d.Spec.Template.Labels[cacheLabelKey] != "" })
	await(t, f.widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
}

// A plan that cached by label had it put on each child, in each Pod template, and on all that is below a child.
func TestChildrenOfAPlanThatCachedByLabelAreLeftAsTheyAre(t *testing.T) {
	t.Parallel()
	before := newOperator(t)
	before.plan, before.unaudited = tuneByHand, true
	before.start((*controller.WidgetReconciler).SetupWithManager, false)
	f := before.add(newWidget(before.namespace, "subject"))
	before.stop()
	replicaSet, pod := before.addPod(f)
	patchStatus(t, pod, `{"phase":"Running"}`)
	left := append(f.children(), replicaSet, pod)
	versions := func() (all []string) {
		for _, obj := range left {
			must(t, kube.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
			wantEqual(t, fmt.Sprintf("%T has the label", obj), hasCacheLabel(obj), true)
			all = append(all, obj.GetResourceVersion())
		}
		return all
	}
	want := versions()

	after := &operator{TB: t, namespace: before.namespace, dashboards: before.dashboards, user: before.user}
	after.start((*controller.WidgetReconciler).SetupWithManager, true)
	await(t, f.widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
	after.flush()
	wantEqual(t, "versions", versions(), want)
}

func TestChildrenThatLoseTheLabelGetItBack(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	f := o.add(newWidget(o.namespace, "subject"))
	for _, obj := range f.children() {
		o.flush()
		patch(t, obj, dropsCacheLabel)
		f.awaitLabelled(t)
	}
}

func TestASteadyReconcileAsksForNoKindThatIsCachedByLabel(t *testing.T) {
	t.Parallel()
	var requests journal
	o := newOperator(t)
	o.user.Wrap(noteRequests(&requests))
	o.start((*controller.WidgetReconciler).SetupWithManager, true)
	f := o.add(newWidget(o.namespace, "subject"))
	_, pod := o.addPod(f)
	o.flush()
	// Only a reconcile after this counts the Pod, and there is one at a time.
	patchStatus(t, pod, `{"phase":"Running"}`)
	await(t, f.widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
	requests.take("")

	for i := range 10 {
		patchStatus(t, pod, fmt.Sprintf(`{"phase":%q}`, []corev1.PodPhase{corev1.PodPending, corev1.PodRunning}[i%2]))
		await(t, f.widget, func(w *widgetv1.Widget) bool { return int(w.Status.RunningPods) == i%2 })
	}
	o.stop()
	all := requests.take("")
	others := slices.DeleteFunc(slices.Clone(all), func(line string) bool { return strings.Contains(line, "/widgets") })
	if wantEqual(t, "requests for other kinds than Widget", others, nil); len(all) < 9 {
		t.Errorf("ten reconciles made only these requests: %v", all)
	}
}

func TestThePlansOfTwoPackages(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	widget := create(t, newWidget(s.namespace, "widget"))
	for _, name := range []string{"widgets-new", "widgets-old"} {
		configMap := &corev1.ConfigMap{ObjectMeta: named(s.namespace, name)}
		must(t, watches.WidgetOwnsConfigMap().SetOwner(widget, configMap))
		create(t, configMap)
	}
	patch(t, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "widgets-old")}, dropsCacheLabel)
	oldChild(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "owners-old")})
	must(t, watches.ManagerCache().Apply(&s.options))
	s.build()
	must(t, watches.WidgetController().Complete(t.Context(), s.mgr, noteCauses(&s.seen, watches.Causes)))
	s.run(nil)

	s.seen.await(t, "widget", "create ConfigMap "+s.namespace+"/widgets-new")
	children, err := watches.WidgetOwnsConfigMap().List(t.Context(), s.client, widget)
	must(t, err)
	wantEqual(t, "the Widget's children", len(children), 2)
	wantEqual(t, "the ServiceAccount's children", childNames(s, narrowed.ServiceAccountOwnsConfigMap()), []string{"owners-old"})
	wantEqual(t, "all ConfigMaps", listNames(t, s.client, &corev1.ConfigMapList{}), []string{"owners-old", "widgets-new", "widgets-old"})
}
