package support

//support:needs cleanup ownerchain predicate source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Ownership connects each O with the Cs that it owns. It is immutable and safe for concurrent use.
type Ownership[O, C client.Object] struct {
	name      string
	chain     ownerChain
	predicate Predicate[C]
	label     childLabeller
	optional  bool
	delay     time.Duration
}

// ownershipRules is the arguments of a +kube:owns marker, as code.
type ownershipRules[O, C client.Object] struct {
	// name is that of the generated function.
	name  string
	owner *objectKind
	via   []*objectKind
	// anyOwner accepts owners that are not the controller.
	anyOwner bool
	// recorded says that the owner's own children may be beyond the reach of an ownerReference.
	recorded bool
	optional bool
	// metadataOnly holds for the child and for each kind in via.
	metadataOnly bool
	// label is nil unless the package has a +kube:cache marker.
	label childLabeller
	child predicateRules[C]
}

// childLabeller is the label by which the manager's cache holds children.
type childLabeller interface {
	// request returns the form in which to ask the cache for the children that an owner index holds.
	request(watched *objectKind, index string) *objectKind
	// check returns an error if child would not pass the label on to the objects that it makes.
	check(owner *objectKind, child client.Object) error
	set(child client.Object)
}

func newOwnership[O, C client.Object](rules ownershipRules[O, C]) Ownership[O, C] {
	kinds := slices.Concat([]*objectKind{rules.owner}, rules.via, []*objectKind{rules.child.kind})
	chain := make(ownerChain, len(kinds)-1)
	for i := range chain {
		chain[i] = ownerLink{owner: kinds[i], child: kinds[i+1], anyOwner: rules.anyOwner}
	}
	if rules.recorded {
		key := ownerRecordKey(rules.owner)
		chain[0].recordKey = key
		if len(rules.via) == 0 {
			rules.child.sameRecord = func(a, b client.Object) bool { return sameOwnerRecord(a, b, key) }
		}
	}
	for i := range chain {
		link := &chain[i]
		if link.watched = link.child; rules.metadataOnly {
			link.watched = link.child.asMetadata()
		}
		if rules.label != nil {
			link.watched = rules.label.request(link.watched, chain.indexName())
		}
	}
	// Only the rules of another kind's predicate could drop a change of owners.
	if child := &rules.child; child.only != nil || child.when != nil || child.skip != nil || child.ignoreOwnerReferences {
		last := &chain[len(chain)-1]
		child.relinked = func(a, b client.Object) bool { return !last.sameOwners(a, b) }
	}
	return Ownership[O, C]{name: rules.name, chain: chain, predicate: newPredicate(rules.child), label: rules.label, optional: rules.optional}
}

// Handler returns a handler for the events of Cs that enqueues their owners: for
// an update, both the old and the new. The reader is used only to walk up via=.
// The handler can only log a failed read, and does not see the kinds between;
// Source deals with both.
func (o Ownership[O, C]) Handler(reader client.Reader) handler.EventHandler {
	return newRoutingHandler[client.Object](o.chain.router(reader).delayed(o.delay))
}

// TypedHandler is Handler for a typed source.
func (o Ownership[O, C]) TypedHandler(reader client.Reader) handler.TypedEventHandler[C, reconcile.Request] {
	return newRoutingHandler[C](o.chain.router(reader).delayed(o.delay))
}

// MapFunc returns a function from a C to its owners, for a handler of your own. It can only log a failed read.
func (o Ownership[O, C]) MapFunc(reader client.Reader) handler.MapFunc {
	return o.chain.router(reader).mapFunc()
}

// Filter returns a copy whose predicate also asks filter about each event of a C, deletions too.
func (o Ownership[O, C]) Filter(filter predicate.Predicate) Ownership[O, C] {
	o.predicate = o.predicate.withFilter(filter)
	return o
}

// After returns a copy whose requests are enqueued after a delay.
func (o Ownership[O, C]) After(delay time.Duration) Ownership[O, C] {
	o.delay = delay
	return o
}

// Predicate returns the predicate for the events of Cs.
func (o Ownership[O, C]) Predicate() Predicate[C] {
	return o.predicate
}

// Source returns the complete watch for a controller of Os: indexes, handler,
// predicate, and watches on the kinds in via=.
func (o Ownership[O, C]) Source(informers cache.Cache) source.SyncingSource {
	return newRelationSource(o, informers)
}

// IndexName returns the name of the index on Cs and on each kind in via=. It
// changes whenever the index's definition does.
func (o Ownership[O, C]) IndexName() string {
	return o.chain.indexName()
}

// IndexFunc returns the function of the index on Cs and on each kind in via=,
// as a fake client's WithIndex takes it.
func (o Ownership[O, C]) IndexFunc() client.IndexerFunc {
	return o.chain.indexKeys
}

// Register adds the indexes to a cache. It may be called more than once.
func (o Ownership[O, C]) Register(ctx context.Context, indexer client.FieldIndexer) error {
	for _, index := range o.indexes() {
		if err := index.register(ctx, indexer); err != nil {
			return err
		}
	}
	return nil
}

func (o Ownership[O, C]) indexes() (indexes []indexDefinition) {
	for _, link := range o.chain {
		indexes = append(indexes, indexDefinition{link.watched, o.IndexName(), o.IndexFunc()})
	}
	return indexes
}

// List returns owner's children, sorted by namespace and name. It goes by UID,
// so a recreated owner inherits nothing. The reader must be backed by a cache
// that has the indexes. With metadataOnly=true each child holds only its
// metadata, so patch or delete it: an Update would erase the rest.
func (o Ownership[O, C]) List(ctx context.Context, reader client.Reader, owner O) ([]C, error) {
	if isNilObject(owner) {
		return nil, errors.New("listing children: the owner is nil")
	}
	return o.list(ctx, reader, o.chain[0].idOf(owner), true)
}

// ListByName returns the children of every owner that has or had this name. It
// is for when the owner is gone.
func (o Ownership[O, C]) ListByName(ctx context.Context, reader client.Reader, owner types.NamespacedName) ([]C, error) {
	return o.list(ctx, reader, ownerID{key: o.chain[0].ownerKey(owner)}, false)
}

func (o Ownership[O, C]) list(ctx context.Context, reader client.Reader, owner ownerID, byUID bool) ([]C, error) {
	children, err := listDescendants[C](ctx, reader, o.chain, owner, byUID)
	if o.optional && apimeta.IsNoMatchError(err) {
		return nil, nil
	}
	return children, err
}

// SetOwner makes child name owner: in an ownerReference where that is legal,
// and otherwise in a label and an annotation. Give the child its name and
// namespace first. SetOwner refuses a child that another controller has, and
// takes one over from a predecessor of the same name.
//
// With a +kube:cache marker it also sets that marker's label, and refuses a
// workload whose template lacks the label, if a via= needs what it makes.
func (o Ownership[O, C]) SetOwner(owner O, child C) error {
	link, err := o.directLink("SetOwner", owner)
	if err != nil {
		return err
	}
	if isNilObject(child) {
		return errors.New("SetOwner: the child is nil")
	}
	if err := o.setOwner(link, owner, child); err != nil {
		return fmt.Errorf("%s %s cannot own %s %s: %w", link.owner.gvk.Kind, indexKeyOf(client.ObjectKeyFromObject(owner)),
			link.child.gvk.Kind, indexKeyOf(client.ObjectKeyFromObject(child)), err)
	}
	return nil
}

// setOwner changes nothing if it fails.
func (o Ownership[O, C]) setOwner(link *ownerLink, owner O, child C) error {
	if o.label == nil {
		return link.setOwner(owner, child)
	}
	if err := o.label.check(link.owner, child); err != nil {
		return err
	}
	if err := link.setOwner(owner, child); err != nil {
		return err
	}
	o.label.set(child)
	return nil
}

// Cleanup deletes the children of an owner that is terminating or gone, and
// reports whether none is left. It is for a finalizer: call it until it is
// done. live must read from the API server, as mgr.GetAPIReader() does.
//
// A child that has other owners is only released. So is the Namespace that holds
// the owner, and so is every child while the owner carries the orphan finalizer.
// The garbage collector may remove that finalizer first, so an operator that
// promises orphaning calls Release.
func (o Ownership[O, C]) Cleanup(ctx context.Context, live client.Reader, writer client.Writer, owner O) (done bool, err error) {
	link, err := o.directLink("Cleanup", owner)
	if err != nil {
		return false, err
	}
	return childSweep{link, link.idOf(owner), live, writer, o.optional}.cleanup(ctx, owner)
}

// Release takes owner off all its children, and deletes nothing. live must
// read from the API server, as mgr.GetAPIReader() does.
func (o Ownership[O, C]) Release(ctx context.Context, live client.Reader, writer client.Writer, owner O) error {
	link, err := o.directLink("Release", owner)
	if err != nil {
		return err
	}
	return childSweep{link, link.idOf(owner), live, writer, o.optional}.releaseAll(ctx)
}

// directLink returns the link that a method which writes to children works on.
func (o Ownership[O, C]) directLink(method string, owner O) (*ownerLink, error) {
	first := &o.chain[0]
	if len(o.chain) > 1 {
		return nil, fmt.Errorf("%s: a %s owns a %s only through a %s; use the +kube:owns relation that has type %[4]s and no via",
			method, first.owner.gvk.Kind, o.chain[len(o.chain)-1].child.gvk.Kind, first.child.gvk.Kind)
	}
	if isNilObject(owner) {
		return nil, fmt.Errorf("%s: the owner is nil", method)
	}
	return first, nil
}

func (o Ownership[O, C]) identity() relationID {
	return relationID{function: o.name}
}

func (o Ownership[O, C]) wire(reader client.Reader) *relationWiring {
	last := len(o.chain) - 1
	owner, child := o.chain[0].owner, o.chain[last].child
	wiring := &relationWiring{
		description: owner.gvk.Kind + " owns " + child.gvk.Kind,
		subject:     owner,
		stated:      []*objectKind{owner, child},
		optional:    o.optional,
		indexes:     o.indexes(),
		watches:     []*kindWatch{{object: o.chain[last].watched.newObject(), router: o.chain.router(reader).delayed(o.delay), filter: o.predicate}},
	}
	// A child's event leads nowhere while a link above it is not cached yet,
	// or is gone. That link's own creation or deletion wakes the owner instead.
	for i := range last {
		link := &o.chain[i]
		relinked := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld, e.ObjectNew
			return isDeletion(updateKind(before, after), before, after) || !link.sameOwners(before, after)
		}}
		paths := func(before, after client.Object) []string {
			return checkLifecycle(before, after, changeSet{collect: true}).paths
		}
		wiring.stated = append(wiring.stated, link.child)
		wiring.watches = append(wiring.watches, &kindWatch{
			object:  link.watched.newObject(),
			router:  o.chain[:i+1].router(reader).delayed(o.delay),
			filter:  plainFilter{relinked, paths},
			between: true,
		})
	}
	return wiring
}
