package events_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache/informertest"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"example.com/cases/events"
	"example.com/cases/events/watches"
	recipes "example.com/cases/recipes/api/watches"
	copiedapi "example.com/copied/api/v1"
	copied "example.com/copied/api/v1/watches"
)

func TestCausesWorksInAnOutputWithItsOwnCopyOfTheRuntime(t *testing.T) {
	feed, reconciled := make(chan watchEvent, 1), make(chan string, 8)
	mgr := newManager(t, feed, func(_, _ string) {})
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := watches.TaskController().Complete(ctx, mgr, reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		reconciled <- fmt.Sprint(copied.Causes(ctx))
		return reconcile.Result{}, nil
	})); err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(ctx) }()

	for i, step := range []struct{ change, want string }{{"ADDED", "[create Task ns/a]"}, {"MODIFIED", "[update Task ns/a (metadata.labels)]"}} {
		task := decode[events.Task](t, fmt.Sprintf(`{"metadata":{"namespace":"ns","name":"a","resourceVersion":"%d","labels":{"step":"%[1]d"}}}`, i+2))
		task.SetGroupVersionKind(groupVersion.WithKind("Task"))
		feed <- watchEvent{step.change, task}
		select {
		case causes := <-reconciled:
			expectEqual(t, step.change, causes, step.want)
		case err := <-stopped:
			t.Fatalf("no reconcile after %s: %v", step.change, err)
		}
	}
	cancel()
	expectEqual(t, "the manager's error", <-stopped, nil)
}

func TestTwoCopiesOfTheRuntimeCountInOneMetric(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	scheme := newScheme()
	scheme.AddKnownTypes(schema.GroupVersion{Group: "webapp.example.com", Version: "v1"}, &copiedapi.Widget{})
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{})
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	defer queue.ShutDown()

	for name, sources := range map[string]func(cache.Cache) []source.Source{
		"one_copy":     recipes.AppController().Named("one_copy").Without(recipes.AppOwnsDeployment(), recipes.AppOwnsConfigMap()).Sources,
		"another_copy": copied.WidgetController().Named("another_copy").Without(copied.WidgetOwnsDeployment()).Sources,
	} {
		informers := &informertest.FakeInformers{Scheme: scheme}
		secrets, err := informers.FakeInformerFor(ctx, &corev1.Secret{})
		if err != nil {
			t.Fatal(err)
		}
		watch, before := sources(informers)[0].(source.SyncingSource), countedEvents(t, name)
		if err := errors.Join(watch.Start(ctx, queue), watch.WaitForSync(ctx)); err != nil {
			t.Fatal(err)
		}
		secrets.Add(&corev1.Secret{})
		expectEqual(t, "the events of "+name, countedEvents(t, name)-before, 1.0)
	}
}

// countedEvents returns a controller's share of the metric.
func countedEvents(t *testing.T, controller string) (sum float64) {
	families, err := metrics.Registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "predicate_gen_events_total" && metric.GetLabel()[0].GetValue() == controller {
				sum += metric.GetCounter().GetValue()
			}
		}
	}
	return sum
}
