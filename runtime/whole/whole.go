// Package whole reads whole objects of a kind that is watched only as metadata. It serves metadataOnly=true.
package whole

import (
	"cmp"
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
		versions := versionsOf(known)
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

// Await waits until a reader's typed objects in a namespace are no older than the form that is watched.
func Await(ctx context.Context, reader client.Reader, watched, typed *object.Kind, namespace string) error {
	mayLag := index.ReadsFromCache
	if _, isMetadata := watched.Object.(object.Metadata); isMetadata {
		mayLag = mayLagMetadata
	}
	if !mayLag(ctx, reader, watched, namespace) || !index.ReadsFromCache(ctx, reader, typed, namespace) {
		return nil
	}
	versions := func(form *object.Kind) (map[types.NamespacedName]string, error) {
		found, err := index.ListObjects[client.Object](ctx, reader, form, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
		return versionsOf(found), err
	}
	first, err := versions(watched)
	if err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		bodies, err := versions(typed)
		known, knownErr := versions(watched)
		for key, version := range first {
			// One that has gone since has an event of its own.
			if body, isThere := bodies[key]; known[key] != "" && (!isThere || object.IsOlder(body, version)) {
				return false, cmp.Or(err, knownErr)
			}
		}
		for key := range bodies {
			if known[key] == "" && first[key] == "" {
				return false, cmp.Or(err, knownErr)
			}
		}
		return true, cmp.Or(err, knownErr)
	})
	if err != nil {
		return fmt.Errorf("waiting for the cache of typed %s objects to catch up with the watch: %w", typed.GVK.Kind, err)
	}
	return nil
}

func versionsOf(objects []client.Object) map[types.NamespacedName]string {
	versions := make(map[types.NamespacedName]string, len(objects))
	for _, obj := range objects {
		versions[client.ObjectKeyFromObject(obj)] = obj.GetResourceVersion()
	}
	return versions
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
