// Package whole reads whole objects of a kind that is watched only as metadata. It serves metadataOnly=true.
package whole

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Read is a relation.ReadWhole. A typed read from the cache would start a second informer,
// which may lag. So the cached metadata says what there is, and the rest is read as
// unstructured, for which the manager's client asks the API server.
func Read(ctx context.Context, kind *object.Kind, reader client.Reader, namespace string, read relation.Request) (current []client.Object, _ error) {
	if reader == nil || !index.ReadsFromCache(ctx, reader, kind.AsMetadata(), namespace) {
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
