package recipes

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"example.com/cases/recipes/api/watches"
)

// WatchManagedSecrets passes every event of the Secrets with a label, and none of any other.
func WatchManagedSecrets(b *builder.Builder, toApps handler.EventHandler) {
	b.Watches(&corev1.Secret{}, toApps, builder.WithPredicates(watches.SecretManagedPredicate()))
}
