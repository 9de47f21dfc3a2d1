package recipes

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/recipes/api"
	"example.com/cases/recipes/api/watches"
)

// Reconciler converges the Apps that are not paused.
type Reconciler struct {
	client.Reader
	Converge func(context.Context, *api.App) error
}

// Setup wires every watch and index of App.
func (r *Reconciler) Setup(ctx context.Context, mgr manager.Manager) error {
	return watches.AppController().WithPredicate(watches.AppActivePredicate()).Complete(ctx, mgr, r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	for _, cause := range watches.Causes(ctx) {
		log.FromContext(ctx).Info("Woken", "by", cause.String())
	}
	app := &api.App{}
	if err := r.Get(ctx, request.NamespacedName, app); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return reconcile.Result{}, r.Converge(ctx, app)
}
