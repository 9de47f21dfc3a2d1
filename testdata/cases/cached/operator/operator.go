// Package operator holds the code that the manual's page on the cache shows.
package operator

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/cases/cached/watches"
)

// AdoptAtStart labels the children from before the marker, once this replica leads.
func AdoptAtStart(mgr manager.Manager) error {
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		labelled, err := watches.ManagerCache().Adopt(ctx, mgr.GetAPIReader(), mgr.GetClient())
		logf.FromContext(ctx).Info("Labelled older children", "count", labelled)
		return err
	}))
}

// OwnConfigMaps adds a stock watch that needs only the ConfigMaps with the label.
func OwnConfigMaps(b *builder.Builder) *builder.Builder {
	labelled := metav1.ObjectMeta{Labels: watches.ManagerCache().Labels()}
	return b.Owns(&corev1.ConfigMap{ObjectMeta: labelled})
}

// OurConfigMaps lists from the cache.
func OurConfigMaps(ctx context.Context, c client.Reader) ([]corev1.ConfigMap, error) {
	var ours corev1.ConfigMapList
	err := c.List(ctx, &ours, client.MatchingLabels(watches.ManagerCache().Labels()))
	return ours.Items, err
}
