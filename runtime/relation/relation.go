// Package relation holds what all relations share: a watch on another kind, whose
// events are mapped to reconcile requests, and whose failed lookups are retried.
package relation

import (
	"context"
	"errors"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
)

// Relation is a watch on other objects than a controller's own: the value of an
// owns, ref, namedBy, selects or reads marker, or a Mapping.
type Relation interface {
	// Source returns the complete watch.
	Source(cache.Cache) source.SyncingSource

	identity() ID
	// wire describes the watch afresh. Its lookups use reader.
	wire(reader client.Reader) *Wiring
}

// ID is the same for a relation and for its copies.
type ID struct {
	// Function is the name of the marker's generated function.
	Function string
	// Kind tells apart the relations of different packages, and those that have no marker.
	Kind *object.Kind
}

// Same reports whether two relations come from one marker, or from one call of NewMapping.
func Same(a, b Relation) bool {
	return a != nil && b != nil && a.identity() == b.identity()
}

// Place is what In and InNamespace say of a relation. It is the zero value without them.
type Place struct {
	in        any
	namespace string
}

// PlaceOf returns a relation's place. A cache that == cannot compare equals none.
func PlaceOf(r Relation) Place {
	wiring := r.wire(nil)
	if wiring.In != nil && !reflect.ValueOf(wiring.In).Comparable() {
		return Place{wiring, wiring.Namespace}
	}
	return Place{wiring.In, wiring.Namespace}
}

// Wiring is all that a source and a controller need to know of a relation.
type Wiring struct {
	Description string
	// Invalid says why the relation cannot start, if it cannot.
	Invalid error
	// Subject is the kind that the relation wakes, or nil if that is not known.
	Subject *object.Kind
	// Stated lists the kinds whose group and scope come from their source.
	Stated []*object.Kind
	// Optional says that the CRD of a watched kind may be missing.
	Optional bool
	// In is the cache of the watched kinds, or nil if it is the subject's.
	In cache.Cache
	// Namespace is the one that was given to InNamespace, or "". It is that of the
	// first watch's objects, or with OfSubjects of the subjects. Their cache must cover it.
	Namespace  string
	OfSubjects bool

	Indexes []index.Definition
	// Reads lists the kinds that the lookups read, which must have synced before events flow.
	Reads []client.Object
	// Watches starts with the watch on the kind that the marker names.
	Watches []*Watch

	// Targets returns the objects that a subject names, if the relation goes by names.
	Targets func(subject client.Object) []types.NamespacedName
	// Redirected reports whether an update of a subject changes which objects wake it. It may be nil.
	Redirected func(before, after client.Object) bool
	// Subscriptions is set if the relation goes by what Reconcile reads.
	Subscriptions Subscriptions
}

// Subscriptions holds what each reconcile has read. Only a controller can fill it.
type Subscriptions interface {
	// Len returns the number of entries that it holds.
	Len() int
}

// Watch is one informer's part in a relation.
type Watch struct {
	Object client.Object
	Router *Router
	Gate   filter.Gate
	// Between is set for a kind that is watched only as a link to another.
	Between bool
	// InMetadata says that Router and Gate also take a PartialObjectMetadata in place of a whole
	// object. Without it, the watch keeps a cache plan from narrowing its kind.
	InMetadata bool
}

// Base is the part of a marker's relation that does not depend on the marker. T is the watched kind.
type Base[T client.Object] struct {
	options
	id        ID
	predicate filter.Predicate[T]
	describe  Describe[T]
}

// Describe returns a relation's wiring. subjects reads the subject's kind, and in is the cache that was given to In, or nil.
type Describe[T client.Object] func(subjects client.Reader, in cache.Cache, p filter.Predicate[T]) *Wiring

// options is what After and In set, on any relation.
type options struct {
	delay time.Duration
	in    cache.Cache
	hasIn bool
}

func (o options) applyTo(wiring *Wiring) *Wiring {
	for _, watch := range wiring.Watches {
		watch.Router.Delay = o.delay
	}
	if wiring.In = o.in; o.hasIn && o.in == nil {
		wiring.Invalid = errors.New("the cache that was given to In is nil")
	}
	return wiring
}

// NewBase returns a relation whose wiring comes from describe.
func NewBase[T client.Object](id ID, events filter.Rules[T], describe Describe[T]) Base[T] {
	return Base[T]{id: ID{id.Function, id.Kind.Typed()}, predicate: filter.New(events), describe: describe}
}

// Describing returns a copy of b whose wiring comes from another function.
func Describing[T client.Object](b Base[T], describe Describe[T]) Base[T] {
	b.describe = describe
	return b
}

// ReaderOf returns the reader for Ts: the cache that was given to In, or else reader.
func ReaderOf[T client.Object](b Base[T], reader client.Reader) client.Reader {
	if b.hasIn {
		return b.in
	}
	return reader
}

// Predicate returns the predicate for the events of Ts.
func (b Base[T]) Predicate() filter.Predicate[T] {
	return b.predicate
}

// Source returns the complete watch: indexes, handler and predicate. It retries a lookup that fails.
func (b Base[T]) Source(informers cache.Cache) source.SyncingSource {
	return NewSource(b, informers)
}

// Filter returns a copy whose predicate also asks p about each event of a T, deletions too.
func (b Base[T]) Filter(p predicate.Predicate) Base[T] {
	b.predicate = filter.Narrowed(b.predicate, p)
	return b
}

// After returns a copy whose requests are enqueued after a delay.
func (b Base[T]) After(delay time.Duration) Base[T] {
	b.delay = delay
	return b
}

// In returns a copy that watches, indexes and reads Ts in another cache than the manager's.
func (b Base[T]) In(informers cache.Cache) Base[T] {
	b.in, b.hasIn = informers, true
	return b
}

func (b Base[T]) identity() ID {
	return b.id
}

func (b Base[T]) wire(reader client.Reader) *Wiring {
	wiring := b.applyTo(b.describe(reader, b.in, b.predicate))
	for _, watch := range wiring.Watches {
		if _, isMetadata := watch.Object.(object.Metadata); watch.InMetadata && !watch.Between && !isMetadata {
			watch.Gate, watch.InMetadata = filter.PassingMetadata(watch.Gate), !watch.Gate.IsFiltered
		}
	}
	return wiring
}

// Indexed is a Base that finds its subjects without a controller, and so has a handler and an index.
type Indexed[T client.Object] struct {
	Base[T]
}

// Handler returns a handler for the events of Ts. An update enqueues the subjects
// of the old and of the new object. It can only log a failed read, which Source retries.
func (x Indexed[T]) Handler(reader client.Reader) handler.EventHandler {
	return NewHandler[client.Object](x.wire(reader).Watches[0].Router)
}

// TypedHandler is Handler for a typed source.
func (x Indexed[T]) TypedHandler(reader client.Reader) handler.TypedEventHandler[T, reconcile.Request] {
	return NewHandler[T](x.wire(reader).Watches[0].Router)
}

// MapFunc returns a function from a T to its subjects, for a handler of your own. It can only log a failed read.
func (x Indexed[T]) MapFunc(reader client.Reader) handler.MapFunc {
	return x.wire(reader).Watches[0].Router.mapFunc
}

// IndexName returns the name of the relation's index, which changes whenever its keys do.
func (x Indexed[T]) IndexName() string {
	return x.wire(nil).Indexes[0].Name
}

// IndexFunc returns the function of the relation's index, as a fake client's WithIndex takes it.
func (x Indexed[T]) IndexFunc() client.IndexerFunc {
	return x.wire(nil).Indexes[0].Keys
}

// Register adds the relation's indexes to a cache. It may be called more than once.
func (x Indexed[T]) Register(ctx context.Context, indexer client.FieldIndexer) error {
	for _, definition := range x.wire(nil).Indexes {
		if err := definition.Register(ctx, indexer); err != nil {
			return err
		}
	}
	return nil
}
