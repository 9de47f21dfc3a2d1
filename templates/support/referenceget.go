package support

//support:needs reference

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Get reads the objects that referrer names, sorted by namespace and name. It
// leaves out those that do not exist. After any other error it returns no
// objects, so that a failed read is not mistaken for a deletion.
//
// It reads whole objects. With metadataOnly and no +kube:cache, pass the manager's API
// reader: the cached client would start a second informer, which may lag behind the watch.
func (r Reference[R, T]) Get(ctx context.Context, reader client.Reader, referrer R) (targets []T, err error) {
	kind := r.rules.target.kind
	for _, key := range r.Targets(referrer) {
		target := kind.newObject().(T)
		switch err := reader.Get(ctx, key, target); {
		case err == nil:
			targets = append(targets, target)
		case r.rules.optional && apimeta.IsNoMatchError(err):
			return nil, nil
		case !apierrors.IsNotFound(err):
			return nil, fmt.Errorf("reading %s %s: %w", kind.gvk.Kind, indexKeyOf(key), err)
		}
	}
	return targets, nil
}
