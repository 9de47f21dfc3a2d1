package support

//support:needs source subscriptions

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Reading connects each R with the Ts that its last reconcile read through the
// controller's Client or Reader. It is immutable and safe for concurrent use.
type Reading[R, T client.Object] struct {
	rules     readingRules[R, T]
	predicate Predicate[T]
	delay     time.Duration
}

// readingRules is the arguments of a +kube:reads marker, as code.
type readingRules[R, T client.Object] struct {
	// name is that of the generated function.
	name         string
	reader       *objectKind
	optional     bool
	metadataOnly bool
	target       predicateRules[T]
}

func newReading[R, T client.Object](rules readingRules[R, T]) Reading[R, T] {
	return Reading[R, T]{rules: rules, predicate: newPredicate(rules.target)}
}

// Predicate returns the predicate for the events of Ts. The watch also passes a
// change of labels that moves a T into or out of a List.
func (r Reading[R, T]) Predicate() Predicate[T] {
	return r.predicate
}

// Filter returns a copy whose predicate also asks filter about each event of a T, deletions too.
func (r Reading[R, T]) Filter(filter predicate.Predicate) Reading[R, T] {
	r.predicate = r.predicate.withFilter(filter)
	return r
}

// After returns a copy whose requests are enqueued after a delay.
func (r Reading[R, T]) After(delay time.Duration) Reading[R, T] {
	r.delay = delay
	return r
}

// Source implements Relation. Only the controller knows what Reconcile reads, so
// this source refuses to start; the controller's Sources has one that works.
func (r Reading[R, T]) Source(informers cache.Cache) source.SyncingSource {
	return newRelationSource(r, informers)
}

func (r Reading[R, T]) identity() relationID {
	return relationID{function: r.rules.name}
}

func (r Reading[R, T]) wire(client.Reader) *relationWiring {
	reader, target := r.rules.reader, r.rules.target.kind
	watched := target.newObject()
	if r.rules.metadataOnly {
		watched = target.newMetadata()
	}
	table := newSubscriptionTable(target.namespaced)
	filter, rules := r.predicate, *r.predicate.rules
	filter.rules, rules.relinked = &rules, table.movesBetweenLists
	router := &eventRouter{
		kind:  target,
		delay: r.delay,
		find: func(_ context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			return table.appendSubscribers(keys, obj), nil
		},
	}
	return &relationWiring{
		description:   reader.gvk.Kind + " reads " + target.gvk.Kind,
		subject:       reader,
		stated:        []*objectKind{reader, target},
		optional:      r.rules.optional,
		watches:       []*kindWatch{{object: watched, router: router, filter: filter}},
		subscriptions: table,
	}
}
