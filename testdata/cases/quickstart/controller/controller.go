// Package controller holds the wiring that the README and docs/getting-started.md show.
package controller

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	v1 "example.com/cases/quickstart/api/v1"
	"example.com/cases/quickstart/api/v1/watches"
)

// WidgetReconciler reconciles Widgets.
type WidgetReconciler struct {
	client.Client
}

// SetupWithManager wires everything in one call.
func (r *WidgetReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return watches.WidgetController().Complete(context.Background(), mgr, r)
}

// SetupWithOptions adds to the generated builder.
func (r *WidgetReconciler) SetupWithOptions(ctx context.Context, mgr ctrl.Manager) error {
	b, err := watches.WidgetController().Builder(ctx, mgr)
	if err != nil {
		return err
	}
	return b.WithOptions(controller.Options{MaxConcurrentReconciles: 4}).Complete(r)
}

// SetupPieceByPiece uses the generated parts in a builder of its own.
func (r *WidgetReconciler) SetupPieceByPiece(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1.Widget{}, builder.WithPredicates(watches.WidgetPredicate())).
		WatchesRawSource(watches.WidgetOwnsDeployment().Source(mgr.GetCache())).
		Complete(r)
}

// Reconcile logs what woke it and what the Widget owns.
func (r *WidgetReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	widget := &v1.Widget{}
	if err := r.Get(ctx, req.NamespacedName, widget); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	deployments, err := watches.WidgetOwnsDeployment().List(ctx, r.Client, widget)
	if err != nil {
		return ctrl.Result{}, err
	}
	ctrl.LoggerFrom(ctx).Info("Reconciling", "deployments", len(deployments), "causes", watches.Causes(ctx))
	return ctrl.Result{}, nil
}
