package wiring

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/recipes/api"
	"example.com/cases/recipes/wiring/api/watches"
)

// PodsOf lists the Pods whose label names an App.
func PodsOf(ctx context.Context, reader client.Reader, app *api.App) ([]*corev1.Pod, error) {
	return watches.AppNamedByPod().List(ctx, reader, app)
}

// Notes adds a second controller of Apps.
func Notes(ctx context.Context, mgr ctrl.Manager, notes reconcile.Reconciler) error {
	return watches.AppNotesController().Complete(ctx, mgr, notes)
}

// SetUp adds the controller whose ConfigMaps are in another cluster, and whose Secrets are in the operator's namespace.
func SetUp(ctx context.Context, mgr ctrl.Manager, remote cluster.Cluster, operatorNamespace string, r reconcile.Reconciler) error {
	apps := watches.AppController()
	apps.Watch(watches.AppRefsShared().InNamespace(operatorNamespace))
	apps.Watch(watches.AppOwnsConfigMap().In(remote.GetCache()))
	if err := mgr.Add(remote); err != nil {
		return err
	}
	return apps.Complete(ctx, mgr, r)
}

// CleanUp deletes an App's ConfigMaps in the other cluster.
func CleanUp(ctx context.Context, mgr ctrl.Manager, remote cluster.Cluster, app *api.App) (done bool, err error) {
	children := watches.AppOwnsConfigMap().In(remote.GetCache()).OwnerIn(mgr.GetAPIReader())
	return children.Cleanup(ctx, remote.GetAPIReader(), remote.GetClient(), app)
}
