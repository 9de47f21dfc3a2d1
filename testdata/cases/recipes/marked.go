package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/cases/recipes/api"
	"example.com/cases/recipes/api/watches"
)

// ForDesiredState drops status writes.
func ForDesiredState(b *builder.Builder) {
	b.For(&api.App{}, builder.WithPredicates(watches.AppPredicate()))
}

// Shard is the Apps of a shard that is known only at run time.
func Shard(shard string) watches.Predicate[*api.App] {
	return watches.AppPredicate().Where(func(app *api.App) bool {
		return app.Labels["example.com/shard"] == shard
	})
}

// WatchSecrets wakes the Apps that name a Secret.
func WatchSecrets(mgr manager.Manager, b *builder.Builder) {
	b.WatchesRawSource(watches.AppRefsSecret().Source(mgr.GetCache()))
}

// IndexPods indexes Pods by their node.
func IndexPods(ctx context.Context, indexer client.FieldIndexer) error {
	return watches.PodByNodeName().Register(ctx, indexer)
}

// PodsOn lists a node's Pods.
func PodsOn(ctx context.Context, reader client.Reader, node string) ([]*corev1.Pod, error) {
	return watches.PodByNodeName().List(ctx, reader, node)
}

// WatchDeployments wakes an App when its Deployment is edited or scales.
func WatchDeployments(mgr manager.Manager, b *builder.Builder) {
	b.WatchesRawSource(watches.AppOwnsDeployment().Source(mgr.GetCache()))
}

// ConfigMapsOf lists an App's ConfigMaps.
func ConfigMapsOf(ctx context.Context, reader client.Reader, app *api.App) ([]*corev1.ConfigMap, error) {
	return watches.AppOwnsConfigMap().List(ctx, reader, app)
}
