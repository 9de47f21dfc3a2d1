package rig

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

// WidgetController is the controller of a Widget.
type WidgetController = *watches.Controller[*testapi.Widget]

// ControllerWith returns a controller that has only these relations.
func ControllerWith(relations ...watches.Relation) WidgetController {
	return ControllerOfSecrets().Without(watches.WidgetRefsSecret()).Watch(relations...)
}

// ControllerOfSecrets returns a controller that has only its marker's WidgetRefsSecret.
func ControllerOfSecrets() WidgetController {
	return watches.WidgetController().Without(
		watches.WidgetOwnsConfigMap(), watches.WidgetOwnsSharedConfigMap(), watches.WidgetOwnsSecret(), watches.WidgetOwnsNamespace(),
		watches.WidgetOwnsDeployment(), watches.WidgetOwnsReplicaSet(), watches.WidgetOwnsOwnPod(), watches.WidgetOwnsPod(),
		watches.WidgetOwnsWidget(), watches.WidgetOwnsDeepPod(), watches.WidgetOwnsOptionalConfigMap(),
	)
}

// controllersRun keeps their names apart, as controller-runtime demands of one process.
var controllersRun atomic.Int32

// RunController starts a manager, waits for the first reconcile, and returns the count of those that have ended.
func RunController(t *testing.T, s *APIServer, c WidgetController, work func(context.Context, client.Client) error) *atomic.Int32 {
	mgr, err := manager.New(&rest.Config{Host: s.url, QPS: -1}, manager.Options{
		Scheme: Scheme, Metrics: metricsserver.Options{BindAddress: "0"},
		MapperProvider: func(*rest.Config, *http.Client) (apimeta.RESTMapper, error) { return s.mapper, nil },
	})
	Must(t, err)
	builder, err := c.Named(fmt.Sprint("widget", controllersRun.Add(1))).Builder(context.Background(), mgr)
	Must(t, err)
	wrapped, count := c.Client(mgr.GetClient()), &atomic.Int32{}
	reconciler := c.WithCauses(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, work(ctx, wrapped)
	}))
	Must(t, builder.Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		defer count.Add(1)
		return reconciler.Reconcile(ctx, request)
	})))
	running, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(running) }()
	t.Cleanup(func() {
		stop()
		Must(t, <-stopped)
	})
	Eventually(t, "the first reconcile", func() bool { return count.Load() > 0 })
	time.Sleep(300 * time.Millisecond) // Each watch's first event may bring one more.
	return count
}
