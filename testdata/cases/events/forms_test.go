package events_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/events"
	"example.com/cases/events/watches"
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
