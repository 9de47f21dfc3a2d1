// Package wiring holds the recipes for further controllers, caches and clusters, by hand and with markers.
package wiring

import (
	"context"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"example.com/cases/recipes"
	"example.com/cases/recipes/api"
)

// NotesByHand adds a second controller of Apps.
func NotesByHand(mgr ctrl.Manager, notes reconcile.Reconciler) error {
	return ctrl.NewControllerManagedBy(mgr).Named("app_notes").
		For(&api.App{}, builder.WithPredicates(predicate.AnnotationChangedPredicate{})).
		Watches(&corev1.Pod{}, recipes.LabelledPodsByHand()).
		Complete(notes)
}

// RemoteByHand wakes the App that two annotations of a ConfigMap in another cluster name.
func RemoteByHand(b *builder.Builder, remote cluster.Cluster) {
	b.WatchesRawSource(source.Kind(remote.GetCache(), &corev1.ConfigMap{},
		handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, child *corev1.ConfigMap) []reconcile.Request {
			owner := client.ObjectKey{Namespace: child.Annotations["owner-namespace"], Name: child.Annotations["owner-name"]}
			if owner.Name == "" {
				return nil
			}
			return []reconcile.Request{{NamespacedName: owner}}
		})))
}

// SharedSecretsByHand wakes the Apps that name a Secret in the operator's namespace. It needs the index of recipe 5.
func SharedSecretsByHand(reader client.Reader, operatorNamespace string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) (requests []reconcile.Request) {
		if secret.GetNamespace() != operatorNamespace {
			return nil
		}
		var apps api.AppList
		if err := reader.List(ctx, &apps, client.MatchingFields{"tlsSecret": secret.GetName()}); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot list Apps")
		}
		for i := range apps.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&apps.Items[i])})
		}
		return requests
	})
}

// LooseSpecByHand passes the updates that change the spec of an Unstructured object.
func LooseSpecByHand() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld.(*unstructured.Unstructured), e.ObjectNew.(*unstructured.Unstructured)
		return !reflect.DeepEqual(before.Object["spec"], after.Object["spec"])
	}}
}
