// Package selections holds the recipes of docs/relations.md, and tests what +kube:selects generates.
package selections

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/selections/api"
)

// PodsByHand maps a Pod to the Monitors that select it.
func PodsByHand(c client.Reader) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, pod client.Object) []reconcile.Request {
		var monitors api.MonitorList
		if err := c.List(ctx, &monitors, client.InNamespace(pod.GetNamespace())); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Failed to list Monitors")
			return nil
		}
		var requests []reconcile.Request
		for _, monitor := range monitors.Items {
			selector, err := metav1.LabelSelectorAsSelector(monitor.Spec.Selector)
			if err == nil && selector.Matches(labels.Set(pod.GetLabels())) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&monitor)})
			}
		}
		return requests
	})
}

// NodesByHand maps any Node to every Monitor.
func NodesByHand(c client.Reader) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request {
		var monitors api.MonitorList
		if err := c.List(ctx, &monitors); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Failed to list Monitors")
			return nil
		}
		var requests []reconcile.Request
		for _, monitor := range monitors.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&monitor)})
		}
		return requests
	})
}

// SecretsByHand maps a Secret to the Monitors whose Profile names it.
func SecretsByHand(c client.Reader) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) []reconcile.Request {
		here := client.InNamespace(secret.GetNamespace())
		var profiles api.ProfileList
		if err := c.List(ctx, &profiles, here, client.MatchingFields{"secretName": secret.GetName()}); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Failed to list Profiles")
			return nil
		}
		var requests []reconcile.Request
		for _, profile := range profiles.Items {
			var monitors api.MonitorList
			if err := c.List(ctx, &monitors, here, client.MatchingFields{"spec.profile": profile.Name}); err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Failed to list Monitors")
				continue
			}
			for _, monitor := range monitors.Items {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&monitor)})
			}
		}
		return requests
	})
}
