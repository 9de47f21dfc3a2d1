package selections

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/cases/selections/api"
	"example.com/cases/selections/api/watches"
)

// MonitorReconciler hands each Monitor's Pods and credentials to Scrape.
type MonitorReconciler struct {
	client.Client
	Scrape func([]*corev1.Pod, *corev1.Secret) error
}

// SetupWithManager adds the controller to mgr.
func (r *MonitorReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	monitors := watches.MonitorController()
	r.Client = monitors.Client(mgr.GetClient())
	return monitors.Complete(ctx, mgr, r)
}

// Reconcile implements reconcile.Reconciler.
func (r *MonitorReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var monitor api.Monitor
	if err := r.Get(ctx, req.NamespacedName, &monitor); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var profile api.Profile
	if err := r.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: monitor.Spec.Profile}, &profile); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var secret corev1.Secret
	if err := r.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: profile.SecretName}, &secret); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	pods, err := watches.MonitorSelectsPod().List(ctx, r.Client, &monitor)
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, r.Scrape(pods, &secret)
}
