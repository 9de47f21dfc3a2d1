// Package controller reconciles Widgets.
package controller

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
)

// Finalizer holds a Widget until its dashboard is gone.
const Finalizer = "example.com/dashboard"

// The generated package asks for get, list and watch. These are the writes.
// Some clusters ask for delete before they let an ownerReference be put back.
//
// +kubebuilder:rbac:groups=example.com,resources=widgets;widgets/status;widgets/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=create;patch;delete

// WidgetReconciler keeps a Widget's children and status up to date.
type WidgetReconciler struct {
	client.Client
	// APIReader reads from the API server, not from the cache.
	APIReader client.Reader
	// DashboardNamespace is where every Widget's dashboard goes.
	DashboardNamespace string
	// HashKey keeps those who read a Deployment from testing guesses against the hash of its Secret.
	HashKey []byte
	// Audit, if it is set, is told of whatever the markers would lose.
	Audit func(watches.AuditFinding)
}

// SetupWithManager adds the watches and indexes that Widget's markers declare.
func (r *WidgetReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	widgets := watches.WidgetController()
	if r.Audit != nil {
		widgets.Audit(r.Audit)
		r.Client, r.APIReader = widgets.Client(r.Client), widgets.Reader(r.APIReader)
	}
	return widgets.Complete(ctx, mgr, r)
}

// Reconcile implements reconcile.Reconciler.
func (r *WidgetReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	widget := &widgetv1.Widget{}
	if err := r.Get(ctx, req.NamespacedName, widget); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if widget.DeletionTimestamp != nil {
		return r.finalize(ctx, widget)
	}
	if controllerutil.AddFinalizer(widget, Finalizer) {
		// The predicate passes this update, so another reconcile follows.
		return ctrl.Result{}, r.Update(ctx, widget)
	}
	if err := r.applyChildren(ctx, widget); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.updateStatus(ctx, widget)
}

// finalize deletes the dashboard, which the garbage collector cannot reach in another namespace.
func (r *WidgetReconciler) finalize(ctx context.Context, widget *widgetv1.Widget) (ctrl.Result, error) {
	done, err := watches.WidgetOwnsConfigMap().Cleanup(ctx, r.APIReader, r.Client, widget)
	if err != nil {
		return ctrl.Result{}, err
	}
	if !done {
		// A child's deletion wakes the Widget. The timer is for a delete that met a conflict.
		return ctrl.Result{RequeueAfter: 10 * time.Second}, nil
	}
	controllerutil.RemoveFinalizer(widget, Finalizer)
	return ctrl.Result{}, client.IgnoreNotFound(r.Update(ctx, widget))
}

func (r *WidgetReconciler) updateStatus(ctx context.Context, widget *widgetv1.Widget) error {
	pods, err := watches.WidgetOwnsPod().List(ctx, r.Client, widget)
	if err != nil {
		return err
	}
	status := widgetv1.WidgetStatus{ObservedGeneration: widget.Generation}
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodRunning {
			status.RunningPods++
		}
	}
	if widget.Status == status {
		return nil
	}
	widget.Status = status
	return r.Status().Update(ctx, widget)
}
