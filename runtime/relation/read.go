package relation

import (
	"context"
	"reflect"
	"sync"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Target is the kind that a relation watches, and how its marker says to watch it.
type Target struct {
	*object.Kind
	Optional, MetadataOnly bool
	// ReadWhole is what Read needs with MetadataOnly.
	ReadWhole ReadWhole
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

// Request makes one request, for the form of the kind that it is given.
type Request func(*object.Kind) ([]client.Object, error)

// ReadWhole runs a request in namespace, for whole objects that are no older than the cached metadata of their kind.
type ReadWhole func(ctx context.Context, kind *object.Kind, reader client.Reader, namespace string, read Request) ([]client.Object, error)

// Read returns whole, typed objects that are no older than the watch's last event.
func Read[T client.Object](ctx context.Context, t Target, reader client.Reader, namespace string, read Request) ([]T, error) {
	return IfInstalled(t, reader, func() (whole []T, err error) {
		var found []client.Object
		if t.MetadataOnly {
			found, err = t.ReadWhole(ctx, t.Kind, reader, namespace, read)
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
