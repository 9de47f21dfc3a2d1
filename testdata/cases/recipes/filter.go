package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/cases/recipes/api/watches"
)

// WatchManagedSecrets passes every event of the Secrets with a label, and none of any other.
func WatchManagedSecrets(b *builder.Builder, toApps handler.EventHandler) {
	b.Watches(&corev1.Secret{}, toApps, builder.WithPredicates(watches.SecretManagedPredicate()))
}

// ReadWatchedMetadata reads a Secret that is watched with metadataOnly=true.
func ReadWatchedMetadata(ctx context.Context, mgr manager.Manager, key client.ObjectKey) error {
	// Its metadata comes from the informer that sent the event.
	metadata := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	if err := mgr.GetClient().Get(ctx, key, metadata); err != nil {
		return err
	}
	// Its data comes from the API server.
	return mgr.GetAPIReader().Get(ctx, key, &corev1.Secret{})
}
