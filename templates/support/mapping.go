package support

//support:needs source

import (
	"errors"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Mapping is a relation in which a function says whom each T wakes. Every event
// of a T passes, unless a Filter drops it. It is immutable and safe for concurrent use.
type Mapping[T client.Object] struct {
	id relationID
	// base returns the wiring of the function alone, with one watch.
	base   func(client.Reader) *relationWiring
	reads  []client.Object
	filter predicate.Predicate
	delay  time.Duration
}

// Reads returns a copy that lets no event flow until the kinds of these objects have synced.
func (m Mapping[T]) Reads(objects ...client.Object) Mapping[T] {
	m.reads = slices.DeleteFunc(slices.Concat(m.reads, objects), isNilObject)
	return m
}

// Filter returns a copy that also asks filter about each event, deletions too.
func (m Mapping[T]) Filter(filter predicate.Predicate) Mapping[T] {
	m.filter = bothFilters(m.filter, filter)
	return m
}

// After returns a copy whose requests are enqueued after a delay.
func (m Mapping[T]) After(delay time.Duration) Mapping[T] {
	m.delay = delay
	return m
}

// Source returns the complete watch.
func (m Mapping[T]) Source(informers cache.Cache) source.SyncingSource {
	return newRelationSource(m, informers)
}

func (m Mapping[T]) identity() relationID {
	return m.id
}

func (m Mapping[T]) wire(reader client.Reader) *relationWiring {
	if m.base == nil {
		return &relationWiring{description: "Mapping", invalid: errors.New("it needs an object and a function; pass both to NewMapping")}
	}
	wiring := m.base(reader)
	wiring.reads = m.reads
	wiring.watches[0].router.delay = m.delay
	wiring.watches[0].filter = plainFilter{Predicate: bothFilters(predicate.Funcs{}, m.filter)}
	return wiring
}
