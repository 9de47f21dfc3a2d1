package relation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/object"
)

// Mapping is a relation in which a function says whom each T wakes. Every event
// of a T passes, unless a Filter drops it. It is immutable and safe for concurrent use.
type Mapping[T client.Object] struct {
	options
	id ID
	// base returns the wiring of the function alone, with one watch.
	base   func(client.Reader) *Wiring
	reads  []client.Object
	narrow predicate.Predicate
}

// MappingOf returns the Mapping whose one watch comes from base.
func MappingOf[T client.Object](id ID, base func(client.Reader) *Wiring) Mapping[T] {
	return Mapping[T]{id: ID{id.Function, id.Kind.Typed()}, base: base}
}

// Reads returns a copy that lets no event flow until the kinds of these objects have synced.
func (m Mapping[T]) Reads(objects ...client.Object) Mapping[T] {
	m.reads = slices.DeleteFunc(slices.Concat(m.reads, objects), object.IsNil)
	return m
}

// Filter returns a copy that also asks p about each event, deletions too.
func (m Mapping[T]) Filter(p predicate.Predicate) Mapping[T] {
	m.narrow = filter.Both(m.narrow, p)
	return m
}

// After returns a copy whose requests are enqueued after a delay.
func (m Mapping[T]) After(delay time.Duration) Mapping[T] {
	m.delay = delay
	return m
}

// In returns a copy that watches Ts in another cache. The function still reads from the manager's.
func (m Mapping[T]) In(informers cache.Cache) Mapping[T] {
	m.in, m.hasIn = informers, true
	return m
}

// Source returns the complete watch.
func (m Mapping[T]) Source(informers cache.Cache) source.SyncingSource {
	return NewSource(m, informers)
}

func (m Mapping[T]) identity() ID {
	return m.id
}

func (m Mapping[T]) wire(reader client.Reader) *Wiring {
	if m.base == nil {
		return &Wiring{Description: "Mapping", Invalid: errors.New("it needs an object and a function; pass both to NewMapping")}
	}
	wiring := m.base(reader)
	wiring.Reads = m.reads
	wiring.Watches[0].Gate = filter.PlainGate(filter.Both(predicate.Funcs{}, m.narrow), func(_, _ client.Object) []string { return nil })
	return m.applyTo(wiring)
}

// NewMapping returns a relation for what no marker can say. It watches the kind
// of example, which may be unstructured or metadata-only if it has its kind set.
//
// find returns the objects to reconcile for obj, which it must not change. Its
// reader is the cache. It is called for the old and the new object of an update.
// If it fails, the keys that it returned are enqueued, and it is called again later.
// A NotFound is retried for five seconds, after which every object of the controller is enqueued.
func NewMapping[T client.Object](example T, find func(ctx context.Context, reader client.Reader, obj T) ([]types.NamespacedName, error)) Mapping[T] {
	if object.IsNil(example) || find == nil {
		return Mapping[T]{}
	}
	kind := &object.Kind{GVK: schema.GroupVersionKind{Kind: object.KindNameOf(example)}, Object: example.DeepCopyObject().(client.Object)}
	return MappingOf[T](ID{Kind: kind}, func(reader client.Reader) *Wiring {
		router := &Router{
			Kind: kind,
			Find: func(ctx context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
				typed, ok := obj.(T)
				if !ok {
					return keys, fmt.Errorf("the mapping takes a %T, and got a %T", example, obj)
				}
				found, err := find(ctx, reader, typed)
				return append(keys, found...), err
			},
			// The function may look at anything, so each state of an object is retried.
			StateOf: func(obj client.Object) string { return fmt.Sprintf("%s %p", obj.GetUID(), obj) },
		}
		return &Wiring{Description: "Mapping of " + kind.GVK.Kind, Watches: []*Watch{{Object: kind.New(), Router: router}}}
	})
}
