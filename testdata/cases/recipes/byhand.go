package recipes

import (
	"context"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/recipes/api"
)

// DesiredStateByHand drops status writes.
func DesiredStateByHand() predicate.Predicate {
	return predicate.Or[client.Object](
		predicate.GenerationChangedPredicate{},
		predicate.LabelChangedPredicate{},
		predicate.AnnotationChangedPredicate{},
	)
}

// ShardByHand passes the objects that carry a label.
func ShardByHand() predicate.Predicate {
	return predicate.And(DesiredStateByHand(), predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return obj.GetLabels()["example.com/shard"] == "blue"
	}))
}

// ActiveByHand drops paused objects.
func ActiveByHand() predicate.Predicate {
	return predicate.And(DesiredStateByHand(), predicate.NewPredicateFuncs(func(obj client.Object) bool {
		_, paused := obj.GetAnnotations()["example.com/paused"]
		return !paused
	}))
}

// ReadyByHand passes an App when it turns ready.
func ReadyByHand() predicate.Predicate {
	ready := func(obj client.Object) bool {
		app, ok := obj.(*api.App)
		return ok && meta.IsStatusConditionTrue(app.Status.Conditions, "Ready")
	}
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return ready(e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool { return !ready(e.ObjectOld) && ready(e.ObjectNew) },
	}
}

// WatchSecretsByHand wakes the Apps that name a Secret.
func WatchSecretsByHand(ctx context.Context, mgr manager.Manager, b *builder.Builder) error {
	b.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) (requests []reconcile.Request) {
		var apps api.AppList
		if err := mgr.GetClient().List(ctx, &apps, client.InNamespace(secret.GetNamespace()), client.MatchingFields{"tlsSecret": secret.GetName()}); err != nil {
			log.FromContext(ctx).Error(err, "Cannot list Apps")
		}
		for i := range apps.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&apps.Items[i])})
		}
		return requests
	}))
	return mgr.GetFieldIndexer().IndexField(ctx, &api.App{}, "tlsSecret", func(obj client.Object) []string {
		return []string{obj.(*api.App).Spec.TLSSecret}
	})
}

// LabelledPodsByHand wakes the App that a Pod's label names.
func LabelledPodsByHand() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pod client.Object) []reconcile.Request {
		name := pod.GetLabels()["example.com/app"]
		if name == "" {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}}}
	})
}

// IndexPodsByHand indexes Pods by their node.
func IndexPodsByHand(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &corev1.Pod{}, "nodeName", func(obj client.Object) []string {
		if node := obj.(*corev1.Pod).Spec.NodeName; node != "" {
			return []string{node}
		}
		return nil
	})
}

// PodsOnByHand lists a node's Pods.
func PodsOnByHand(ctx context.Context, reader client.Reader, node string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := reader.List(ctx, &pods, client.MatchingFields{"nodeName": node})
	return pods.Items, err
}

// WatchDeploymentsByHand wakes an App when its Deployment is edited or scales.
func WatchDeploymentsByHand(b *builder.Builder) {
	b.Owns(&appsv1.Deployment{}, builder.WithPredicates(predicate.Funcs{
		UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld.(*appsv1.Deployment), e.ObjectNew.(*appsv1.Deployment)
			return before.Status.ReadyReplicas != after.Status.ReadyReplicas || !equality.Semantic.DeepEqual(before.Spec, after.Spec)
		},
	}))
}

// IndexConfigMapsByHand indexes ConfigMaps by their App.
func IndexConfigMapsByHand(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &corev1.ConfigMap{}, "owner", func(obj client.Object) []string {
		owner := metav1.GetControllerOf(obj)
		if owner == nil || owner.APIVersion != "recipes.example.com/v1" || owner.Kind != "App" {
			return nil
		}
		return []string{owner.Name}
	})
}

// ConfigMapsOfByHand lists an App's ConfigMaps.
func ConfigMapsOfByHand(ctx context.Context, reader client.Reader, app *api.App) ([]corev1.ConfigMap, error) {
	var children corev1.ConfigMapList
	err := reader.List(ctx, &children, client.InNamespace(app.Namespace), client.MatchingFields{"owner": app.Name})
	return children.Items, err
}

// CountedByHand counts the updates that pass and drop.
func CountedByHand(inner predicate.Predicate, decisions *prometheus.CounterVec) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		passed := inner.Update(e)
		decisions.WithLabelValues(strconv.FormatBool(passed)).Inc()
		return passed
	}}
}
