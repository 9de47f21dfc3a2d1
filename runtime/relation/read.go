package relation

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
)

// Target is the kind that a relation watches, and how its marker says to watch it.
type Target struct {
	*object.Kind
	Optional, MetadataOnly bool
}

// Watched returns the kind in the form that its informer holds.
func (t Target) Watched() *object.Kind {
	if t.MetadataOnly {
		return t.AsMetadata()
	}
	return t.Kind
}

// absent has an entry for each optional kind for whose CRD a source is polling. The entry
// holds the readers that have found the kind missing since the last poll.
var absent sync.Map

// IfInstalled returns the result of read, or nothing if t is optional and its CRD is missing.
// Each such read costs a discovery request, so a reader makes at most one between two polls.
func IfInstalled[T client.Object](t Target, reader client.Reader, read func() ([]T, error)) ([]T, error) {
	if !t.Optional {
		return read()
	}
	readers := &sync.Map{}
	if entry, polled := absent.Load(t.GVK); polled && reflect.ValueOf(reader).Comparable() {
		readers = entry.(*sync.Map)
	} else {
		reader = nil
	}
	if _, missing := readers.Load(reader); missing {
		return nil, nil
	}
	found, err := read()
	if apimeta.IsNoMatchError(err) {
		readers.Store(reader, true)
		return nil, nil
	}
	return found, err
}

// Read returns whole, typed objects that are no older than the watch's last event. read
// makes the request in namespace, for the form of the kind that it is given.
//
// If only metadata is watched, a typed read from the cache would start a second informer,
// which may lag. So the cached metadata says what there is, and the rest is read as
// unstructured, for which the manager's client asks the API server.
func Read[T client.Object](ctx context.Context, t Target, reader client.Reader, namespace string, read func(*object.Kind) ([]client.Object, error)) ([]T, error) {
	return IfInstalled(t, reader, func() (whole []T, err error) {
		var found []client.Object
		if t.MetadataOnly && reader != nil && index.ReadsFromCache(ctx, reader, t.AsMetadata(), namespace) {
			found, err = t.readCurrent(ctx, reader, namespace, read)
		} else {
			found, err = read(t.Kind)
		}
		for _, obj := range found {
			typed, err := t.Decode(obj)
			if err != nil {
				return nil, err
			}
			whole = append(whole, typed.(T))
		}
		return whole, err
	})
}

func (t Target) readCurrent(ctx context.Context, reader client.Reader, namespace string, read func(*object.Kind) ([]client.Object, error)) (current []client.Object, _ error) {
	loose := t.AsUnstructured()
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		known, err := read(t.AsMetadata())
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
		return nil, fmt.Errorf("waiting for the cache of whole %s objects to catch up with their metadata: %w", t.GVK.Kind, err)
	}
	return current, err
}
