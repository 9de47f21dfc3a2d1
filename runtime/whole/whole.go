// Package whole reads whole objects of a kind that is watched only as metadata. It serves metadataOnly=true.
package whole

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Read is a relation.ReadWhole. A typed read from the cache would start a second informer,
// which may lag. So the cached metadata says what there is, and the rest is read as
// unstructured, for which the manager's client asks the API server. A cache plan sees to this itself.
func Read(ctx context.Context, kind *object.Kind, reader client.Reader, namespace string, read relation.Request) (current []client.Object, _ error) {
	if reader == nil || !mayLagMetadata(ctx, reader, kind.AsMetadata(), namespace) {
		return read(kind)
	}
	loose := kind.AsUnstructured()
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		known, err := read(kind.AsMetadata())
		if current = nil; err != nil || len(known) == 0 {
			return true, err
		}
		versions := map[types.NamespacedName]string{}
		for _, obj := range known {
			versions[client.ObjectKeyFromObject(obj)] = obj.GetResourceVersion()
		}
		bodies, err := read(loose)
		for _, body := range bodies {
			if version, isKnown := versions[client.ObjectKeyFromObject(body)]; isKnown && !object.IsOlder(body.GetResourceVersion(), version) {
				current = append(current, body)
			}
		}
		// What the API server lacks is gone. A cache that lacks something has to catch up.
		return len(current) == len(known) || !index.ReadsFromCache(ctx, reader, loose, namespace), err
	})
	if wait.Interrupted(err) {
		return nil, fmt.Errorf("waiting for the cache of whole %s objects to catch up with their metadata: %w", kind.GVK.Kind, err)
	}
	return current, err
}

// currentCause is in the NotFound for index.ImpossibleName of a cache whose whole objects are never behind its metadata.
const currentCause metav1.CauseType = "predicate-gen/current"

// MarkCurrent returns the NotFound by which such a cache is known.
func MarkCurrent(notFound *apierrors.StatusError) error {
	notFound.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: currentCause}}
	return notFound
}

// mayLagMetadata reports whether a reader's whole objects of a kind may be older than its metadata.
func mayLagMetadata(ctx context.Context, reader client.Reader, metadata *object.Kind, namespace string) bool {
	return index.ReadsFromCache(ctx, reader, metadata, namespace) &&
		!apierrors.HasStatusCause(reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: index.ImpossibleName}, metadata.New()), currentCause)
}
