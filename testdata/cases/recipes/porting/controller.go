// Package porting holds the code of docs/porting.md.
package porting

import (
	"context"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/recipes/porting/api"
	"example.com/cases/recipes/porting/api/watches"
)

// AppReconciler is an existing operator's reconciler.
type AppReconciler struct {
	client.Client
	reconcile.Reconciler
	APIReader client.Reader
	Apps      *watches.Controller[*api.App]

	appsOfSecret, appOfPod handler.MapFunc
	watchPods              bool
}

// SetupByHand is the wiring before the port.
func (r *AppReconciler) SetupByHand(mgr ctrl.Manager) error {
	b := ctrl.NewControllerManagedBy(mgr).
		For(&api.App{}).
		Owns(&appsv1.Deployment{}).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.appsOfSecret))
	if r.watchPods {
		b.Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.appOfPod))
	}
	return b.Complete(r)
}

// SetupWithManager is the wiring after it.
func (r *AppReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	r.Apps = watches.AppController()
	if !r.watchPods {
		r.Apps.Without(watches.AppNamedByPod())
	}
	r.Client = r.Apps.Client(r.Client)
	return r.Apps.Complete(ctx, mgr, r)
}

// AuditDuring audits a reconciler that is set up, until a test ends.
func AuditDuring(t *testing.T, r *AppReconciler) {
	r.Apps.Audit(nil)
	t.Cleanup(func() { t.Log(r.Apps.AuditSummary()) })
}

// Tuned has the settings that a large operator needs.
func Tuned(shard predicate.Predicate, secretsEnabled bool) *watches.Controller[*api.App] {
	apps := watches.AppController().Named("app").Filter(shard)
	apps.Watch(watches.AppOwnsDeployment().After(time.Second))
	if !secretsEnabled {
		apps.Without(watches.AppRefsTLS())
	}
	return apps
}

// ByNode wakes the Apps that have a Pod on a Node.
func ByNode(apps *watches.Controller[*api.App]) {
	byNode := watches.NewMapping(&corev1.Node{}, func(ctx context.Context, reader client.Reader, node *corev1.Node) (keys []types.NamespacedName, err error) {
		var pods corev1.PodList
		err = reader.List(ctx, &pods, client.MatchingFields{"nodeName": node.Name})
		for i := range pods.Items {
			keys = append(keys, watches.AppNamedByPod().Subjects(&pods.Items[i])...)
		}
		return keys, err
	})
	apps.Watch(byNode.Reads(&corev1.Pod{}))
}

// Shadowed tries the generated predicate beside the old one.
func Shadowed(apps *watches.Controller[*api.App]) {
	apps.WithPredicate(watches.AppPredicate().Shadow(predicate.GenerationChangedPredicate{}, func(d watches.Decision[*api.App], oldPassed bool) {
		ctrl.Log.Info("The predicates differ", "event", d.Event, "paths", d.Paths, "generated", d.Passed, "old", oldPassed)
	}))
}
