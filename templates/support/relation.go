package support

//support:needs handler indexing predicate

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Relation is a watch on other objects than a controller's own: the value of
// an owns, ref, selects or reads marker of this package, or a Mapping.
type Relation interface {
	// Source returns the complete watch.
	Source(cache.Cache) source.SyncingSource

	identity() relationID
	// wire describes the watch afresh. Its lookups use reader.
	wire(reader client.Reader) *relationWiring
}

// relationID is the same for a relation and for its copies.
type relationID struct {
	// function is the name of the marker's generated function.
	function string
	// mapping tells apart the relations that have no marker.
	mapping *objectKind
}

// relationWiring is all that one source needs to know of a relation.
type relationWiring struct {
	description string
	// invalid says why the relation cannot start, if it cannot.
	invalid error
	// subject is the kind that the relation wakes, or nil if that is not known.
	subject *objectKind
	// stated lists the kinds whose group and scope come from their source.
	stated []*objectKind
	// optional says that the CRD of a watched kind may be missing.
	optional bool

	indexes []indexDefinition
	// reads lists the kinds that the lookups read, which must have synced before events flow.
	reads   []client.Object
	watches []*kindWatch

	// targets returns the objects that a subject names, if the relation goes by names.
	targets func(subject client.Object) []types.NamespacedName
	// redirected reports whether an update of a subject changes which objects wake it. It may be nil.
	redirected func(before, after client.Object) bool
	// subscriptions is set if the relation goes by what Reconcile reads.
	subscriptions readSubscriber
}

// kindWatch is one informer's part in a relation.
type kindWatch struct {
	object client.Object
	router *eventRouter
	filter eventFilter
	// between is set for a kind that is watched only as a link to another.
	between bool
}

// eventFilter is a predicate that can explain an update.
type eventFilter interface {
	predicate.Predicate
	// judgeUpdate is Update with its reason, which is empty if that is not known.
	judgeUpdate(event.UpdateEvent) (bool, Reason)
	// untypedPathsOf lists the watched paths that an update changed.
	untypedPathsOf(before, after client.Object) []string
	// markerText returns the marker that says which updates pass, or "".
	markerText() string
	// usersFilter returns the part that Filter added, or nil.
	usersFilter() predicate.Predicate
}

// plainFilter makes any predicate an eventFilter.
type plainFilter struct {
	predicate.Predicate
	// paths may be nil.
	paths func(before, after client.Object) []string
}

func (f plainFilter) judgeUpdate(e event.UpdateEvent) (bool, Reason) {
	return f.Update(e), ""
}

func (f plainFilter) untypedPathsOf(before, after client.Object) []string {
	if f.paths == nil {
		return nil
	}
	return f.paths(before, after)
}

func (plainFilter) markerText() string {
	return ""
}

func (f plainFilter) usersFilter() predicate.Predicate {
	return f.Predicate
}

// readSubscriber learns what each reconcile is about to read.
type readSubscriber interface {
	begin(request types.NamespacedName)
	willGet(request types.NamespacedName, key types.NamespacedName)
	willList(request types.NamespacedName, options *client.ListOptions)
	finish(request types.NamespacedName, succeeded bool)
	// noteSubject is told of each creation and deletion of a subject, before any predicate is.
	noteSubject(key types.NamespacedName, exists bool)
}

// withFilter returns a copy of p that also asks filter, about every event.
func (p Predicate[T]) withFilter(filter predicate.Predicate) Predicate[T] {
	p.filter = bothFilters(p.filter, filter)
	return p
}

// bothFilters is predicate.And for two that may be nil.
func bothFilters(a, b predicate.Predicate) predicate.Predicate {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	default:
		return predicate.And(a, b)
	}
}

func (p Predicate[T]) markerText() string {
	if p.rules == nil {
		return ""
	}
	return p.rules.marker
}

func (p Predicate[T]) usersFilter() predicate.Predicate {
	return p.filter
}

// delayed sets the time after which the router's requests are enqueued, and returns the router.
func (r *eventRouter) delayed(delay time.Duration) *eventRouter {
	r.delay = delay
	return r
}
