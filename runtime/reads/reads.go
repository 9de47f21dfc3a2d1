// Package reads connects an object with those that its last reconcile read. It serves +kube:reads.
package reads

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
	"github.com/predicategen/predicate-gen/runtime/whole"
)

// Reading connects each R with the Ts that its last reconcile read through the
// controller's Client or Reader. It works only as part of that controller, and its own
// Source refuses to start. It is immutable and safe for concurrent use.
type Reading[R, T client.Object] struct {
	relation.Base[T]
}

// Rules is the arguments of a +kube:reads marker, as code.
type Rules[R, T client.Object] struct {
	// Name is that of the generated function.
	Name         string
	Reader       *object.Kind
	Optional     bool
	MetadataOnly bool
	Target       filter.Rules[T]
}

// New returns the relation that follows rules.
func New[R, T client.Object](rules Rules[R, T]) Reading[R, T] {
	return Reading[R, T]{relation.NewBase(relation.ID{Function: rules.Name, Kind: rules.Reader}, rules.Target, rules.wire)}
}

// Filter returns a copy whose predicate also asks p about each event of a T, deletions too.
func (r Reading[R, T]) Filter(p predicate.Predicate) Reading[R, T] {
	return Reading[R, T]{r.Base.Filter(p)}
}

// After returns a copy whose requests are enqueued after a delay.
func (r Reading[R, T]) After(delay time.Duration) Reading[R, T] {
	return Reading[R, T]{r.Base.After(delay)}
}

// In returns a copy that watches the Ts in another cache than the manager's. Wrap that cache's client with the controller's Client.
func (r Reading[R, T]) In(informers cache.Cache) Reading[R, T] {
	return Reading[R, T]{r.Base.In(informers)}
}

func (r *Rules[R, T]) wire(_ client.Reader, _ cache.Cache, p filter.Predicate[T]) *relation.Wiring {
	t := newTable(relation.Target{Kind: r.Target.Kind, MetadataOnly: r.MetadataOnly, ReadWhole: whole.Read})
	router := &relation.Router{
		Kind: r.Target.Kind,
		Find: func(_ context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			return t.appendSubscribers(keys, obj), nil
		},
	}
	return &relation.Wiring{
		Description:   r.Reader.GVK.Kind + " reads " + r.Target.Kind.GVK.Kind,
		Subject:       r.Reader,
		Stated:        []*object.Kind{r.Reader, r.Target.Kind},
		Optional:      r.Optional,
		Watches:       []*relation.Watch{{Object: t.target.Watched().New(), Router: router, Gate: filter.GateOf(filter.Relinking(p, t.movesBetweenLists)), InMetadata: true}},
		Subscriptions: t,
	}
}
