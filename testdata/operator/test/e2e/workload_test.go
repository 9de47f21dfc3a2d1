package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/internal/controller"
)

// BenchmarkWorkload runs the operator under one workload with three kinds of
// filter. 24 Widgets get 960 status writes to their descendants, none of which
// needs a reconcile. Then each gets one change that does: it is missed if the
// operator has not acted on it by the time that it falls idle.
func BenchmarkWorkload(b *testing.B) {
	var unfiltered float64
	for _, way := range []struct {
		name    string
		setup   wiring
		mayMiss bool
	}{
		{"NoPredicates", wireByHand(predicate.Funcs{}), false},
		{"GenerationChanged", wireByHand(predicate.GenerationChangedPredicate{}), true},
		{"Generated", (*controller.WidgetReconciler).SetupWithManager, false},
	} {
		b.Run(way.name, func(b *testing.B) {
			var reconciles, missed float64
			for range b.N {
				made, misses := runWorkload(startOperatorWith(b, way.setup))
				if len(misses) > 0 && !way.mayMiss {
					b.Errorf("missed: %v", errors.Join(misses...))
				}
				reconciles += float64(made) / float64(b.N)
				missed += float64(len(misses)) / float64(b.N)
			}
			if way.name == "NoPredicates" {
				unfiltered = reconciles
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(reconciles, "reconciles")
			b.ReportMetric(missed, "missed")
			if unfiltered > 0 {
				b.ReportMetric(unfiltered/reconciles, "x-fewer-than-NoPredicates")
			}
		})
	}
}

// wireByHand watches what the markers do, with the same handlers, and one filter on every watch.
func wireByHand(filter predicate.Predicate) wiring {
	return func(r *controller.WidgetReconciler, ctx context.Context, mgr ctrl.Manager) error {
		pods, secrets := watches.WidgetOwnsPod(), watches.WidgetRefsSecret()
		return errors.Join(
			pods.Register(ctx, mgr.GetFieldIndexer()),
			secrets.Register(ctx, mgr.GetFieldIndexer()),
			ctrl.NewControllerManagedBy(mgr).For(&widgetv1.Widget{}).
				Owns(&appsv1.Deployment{}).
				Owns(&policyv1.PodDisruptionBudget{}).
				Watches(&corev1.ConfigMap{}, watches.WidgetOwnsConfigMap().Handler(nil)).
				Watches(&corev1.Pod{}, pods.Handler(mgr.GetCache())).
				WatchesMetadata(&corev1.Secret{}, secrets.Handler(mgr.GetCache())).
				WithEventFilter(filter).
				Complete(r),
		)
	}
}

// member is one Widget in the workload.
type member struct {
	family
	replicaSet *appsv1.ReplicaSet
	pod        *corev1.Pod
	secret     *corev1.Secret
}

// neededChanges each make a change, and return a check that the operator has acted on it.
var neededChanges = []func(testing.TB, member) func() error{
	func(t testing.TB, m member) func() error {
		patch(t, m.widget, `{"spec":{"replicas":3}}`)
		return expect(t, m.deployment, func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 3 })
	},
	func(t testing.TB, m member) func() error {
		patch(t, m.deployment, `{"spec":{"replicas":9}}`)
		return expect(t, m.deployment, func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 1 })
	},
	func(t testing.TB, m member) func() error {
		remove(t, m.budget)
		return expect(t, m.budget, exists)
	},
	func(t testing.TB, m member) func() error {
		patch(t, m.settings, `{"data":{"mode":"slow"}}`)
		return expect(t, m.settings, func(c *corev1.ConfigMap) bool { return c.Data["mode"] == "fast" })
	},
	func(t testing.TB, m member) func() error {
		patch(t, m.secret, `{"stringData":{"tls.key":"new"}}`)
		return expect(t, m.deployment, hasTLSVersion(m.secret.ResourceVersion))
	},
	func(t testing.TB, m member) func() error {
		patchStatus(t, m.pod, `{"phase":"Running"}`)
		return expect(t, m.widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
	},
}

func expect[S any, O objectPointer[S]](t testing.TB, obj O, test func(O) bool) func() error {
	return func() error {
		_, err := check(t.Context(), obj, test)
		return err
	}
}

func runWorkload(o *operator) (reconciles int64, missed []error) {
	const widgets, rounds = 24, 10
	members := make([]member, widgets)
	for i := range members {
		m, widget := &members[i], newWidget(o.namespace, fmt.Sprint("widget-", i))
		m.secret = create(o, &corev1.Secret{ObjectMeta: named(o.namespace, widget.Name)})
		widget.Spec.TLSSecret = widget.Name
		// GenerationChangedPredicate would drop the update that adds it, and the Widget would get no children.
		widget.Finalizers = []string{controller.Finalizer}
		m.family = o.add(widget)
		m.replicaSet, m.pod = o.addPod(m.family)
	}
	start := o.awaitIdle()

	for round := 1; round <= rounds; round++ {
		for _, m := range members {
			churnStatus(o, m.family, m.replicaSet, m.pod, round)
		}
	}
	o.awaitIdle()
	var checks []func() error
	for i, m := range members {
		checks = append(checks, neededChanges[i%len(neededChanges)](o, m))
	}
	reconciles = o.awaitIdle() - start

	for _, acted := range checks {
		if err := acted(); err != nil {
			missed = append(missed, err)
		}
	}
	return reconciles, missed
}

// awaitIdle returns the number of reconciles, once it has stood still for two seconds.
func (o *operator) awaitIdle() int64 {
	for {
		count := o.reconciles.Load()
		time.Sleep(2 * time.Second)
		if o.reconciles.Load() == count {
			return count
		}
	}
}
