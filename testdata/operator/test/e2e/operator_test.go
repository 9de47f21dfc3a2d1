package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/internal/controller"
	"example.com/widget-operator/internal/inventory"
	"example.com/widget-operator/test/cluster"
)

func TestTheSampleGetsItsChildren(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	widget := &widgetv1.Widget{}
	must(t, yaml.UnmarshalStrict([]byte(readFile(t, moduleRoot+"/config/samples/widget.yaml")), widget))
	widget.Namespace = o.namespace
	f := o.add(widget)

	wantEqual(t, "finalizers", f.widget.Finalizers, []string{controller.Finalizer})
	wantEqual(t, "replicas", f.deployment.Spec.Replicas, widget.Spec.Replicas)
	wantEqual(t, "image", f.deployment.Spec.Template.Spec.Containers[0].Image, widget.Spec.Image)
	wantEqual(t, "settings", f.settings.Data, widget.Spec.Settings)
	wantEqual(t, "the dashboard's ownerReferences", f.dashboard.OwnerReferences, nil)
	for _, child := range []metav1.Object{f.deployment, f.budget, f.settings} {
		wantEqual(t, fmt.Sprintf("%T is controlled", child), metav1.IsControlledBy(child, widget), true)
	}
}

func TestChildrenAreRepaired(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	f := o.add(newWidget(o.namespace, "subject"))
	// repaired makes sure that the repair came from the change's own event.
	repaired := func(change func(), cause string) {
		t.Helper()
		o.flush()
		o.causes.take("subject")
		change()
		o.causes.await(t, "subject", cause)
	}

	repaired(func() { remove(t, f.budget) }, "delete PodDisruptionBudget "+o.namespace+"/subject")
	await(t, f.budget, func(b *policyv1.PodDisruptionBudget) bool { return b.UID != f.budget.UID })

	repaired(func() { patch(t, f.deployment, `{"spec":{"replicas":9}}`) }, "update Deployment "+o.namespace+"/subject (spec.replicas)")
	await(t, f.deployment, func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 1 })

	for _, configMap := range []*corev1.ConfigMap{f.settings, f.dashboard} {
		repaired(func() { patch(t, configMap, `{"data":{"stray":"x"}}`) }, "update ConfigMap "+configMap.Namespace+"/"+configMap.Name+" (data)")
		await(t, configMap, func(c *corev1.ConfigMap) bool { return c.Data["stray"] == "" })
	}
}

func TestStatusWritesCauseNoReconcile(t *testing.T) {
	t.Parallel()
	o := startUnauditedOperator(t)
	f := o.add(newWidget(o.namespace, "subject"))
	replicaSet, pod := o.addPod(f)
	o.flush()
	// The first dropped update may be one that an earlier reconcile wrote and a later one missed.
	patchStatus(t, f.widget, `{"observedGeneration":99}`)
	await(t, f.widget, func(w *widgetv1.Widget) bool { return w.Status.ObservedGeneration == w.Generation })
	o.flush()
	o.causes.take("subject")

	for i := 1; i <= 5; i++ {
		patchStatus(t, f.widget, fmt.Sprintf(`{"runningPods":%d}`, i))
		churnStatus(t, f, replicaSet, pod, i)
	}
	o.flush()

	wantEqual(t, "causes", o.causes.take("subject"), nil)
	// A reconcile would have corrected the count.
	wantEqual(t, "runningPods", await(t, f.widget, exists).Status.RunningPods, 5)
}

// churnStatus writes to the status of a Widget's descendants, but not to anything that the operator reads.
func churnStatus(t testing.TB, f family, replicaSet *appsv1.ReplicaSet, pod *corev1.Pod, round int) {
	patchStatus(t, f.deployment, fmt.Sprintf(`{"replicas":%d}`, round))
	patchStatus(t, replicaSet, fmt.Sprintf(`{"replicas":%d}`, round))
	patchStatus(t, f.budget, fmt.Sprintf(`{"expectedPods":%d}`, round))
	patchStatus(t, pod, fmt.Sprintf(`{"message":"probe %d"}`, round))
}

func TestAPodsPhaseReachesTheStatus(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	f := o.add(newWidget(o.namespace, "subject"))
	_, pod := o.addPod(f)
	o.flush()

	patchStatus(t, pod, `{"phase":"Running"}`)
	await(t, f.widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
	remove(t, pod)
	await(t, f.widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 0 })
}

func TestTheFinalizerWaitsForAnotherPartys(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	f := o.add(newWidget(o.namespace, "subject"))
	patch(t, f.dashboard, `{"metadata":{"finalizers":["example.com/archive"]}}`)

	remove(t, f.widget)
	await(t, f.dashboard, func(c *corev1.ConfigMap) bool { return c.DeletionTimestamp != nil })
	o.flush()
	wantEqual(t, "finalizers", await(t, f.widget, exists).Finalizers, []string{controller.Finalizer})

	patch(t, f.dashboard, `{"metadata":{"finalizers":null}}`)
	o.causes.await(t, "subject", "delete ConfigMap "+o.dashboards)
	awaitGone(t, f.widget)
}

func TestDeletionsDuringABrokenWatch(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	parent, deleted, replaced := o.add(newWidget(o.namespace, "parent")), o.add(newWidget(o.namespace, "deleted")), o.add(newWidget(o.namespace, "replaced"))
	o.flush()

	o.breaker.Break()
	remove(t, parent.budget)
	for _, widget := range []*widgetv1.Widget{deleted.widget, replaced.widget} {
		patch(t, widget, `{"metadata":{"finalizers":null}}`)
		remove(t, widget)
	}
	successor := newWidget(o.namespace, "replaced")
	successor.Finalizers = []string{controller.Finalizer} // Now only the UID differs.
	create(t, successor)
	o.breaker.Restore()

	o.causes.await(t, "parent", "delete PodDisruptionBudget")
	await(t, parent.budget, func(b *policyv1.PodDisruptionBudget) bool { return b.UID != parent.budget.UID })
	o.causes.await(t, "deleted", "delete Widget")
	o.causes.await(t, "replaced", "update Widget "+o.namespace+"/replaced (metadata.uid)")
	await(t, replaced.deployment, func(d *appsv1.Deployment) bool { return metav1.IsControlledBy(d, successor) })
}

func TestAPausedWidget(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	resumed, deleted := o.add(newWidget(o.namespace, "resumed")), o.add(newWidget(o.namespace, "deleted"))
	for _, f := range []family{resumed, deleted} {
		patch(t, f.widget, `{"spec":{"paused":true}}`)
	}
	o.flush()
	o.causes.take("resumed")

	patch(t, resumed.widget, `{"spec":{"image":"server:2"}}`)
	o.flush()
	wantEqual(t, "causes of an edit", o.causes.take("resumed"), nil)

	patch(t, resumed.settings, `{"data":{"mode":"manual"}}`)
	o.flush()
	wantEqual(t, "causes of a child's edit", o.causes.take("resumed"), nil)
	wantEqual(t, "the child's data", await(t, resumed.settings, exists).Data["mode"], "manual")

	patch(t, resumed.widget, `{"spec":{"paused":false}}`)
	await(t, resumed.deployment, func(d *appsv1.Deployment) bool { return d.Spec.Template.Spec.Containers[0].Image == "server:2" })

	remove(t, deleted.widget)
	awaitGone(t, deleted.widget)
	awaitGone(t, deleted.dashboard)
}

func TestTheInventoryFindsWidgetsByImage(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	for name, image := range map[string]string{"a": "old", "b": "new", "c": "old"} {
		widget := newWidget(o.namespace, name)
		widget.Spec.Image = image
		o.add(widget)
	}
	response := httptest.NewRecorder()
	inventory.Handler(o.mgr.GetCache()).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/widgets?image=old", nil))
	wantEqual(t, "response", response.Body.String(), o.namespace+"/a\n"+o.namespace+"/c\n")
}

func TestAuditFindsNothingInTheStatusOfDescendants(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	f := o.add(newWidget(o.namespace, "subject"))
	replicaSet, pod := o.addPod(f)
	o.flush()
	before := o.reconciles.Load()
	churnStatus(t, f, replicaSet, pod, 1)
	cluster.Eventually(t, func() error {
		if o.reconciles.Load() == before {
			return errors.New("the dropped updates have caused no reconcile")
		}
		return nil
	})
	o.flush()
}
