// Package owns connects an owner with its children: it wakes the owner, lists the
// children, and deletes those that the garbage collector cannot reach. It serves +kube:owns.
package owns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Rules is the arguments of a +kube:owns marker, as code.
type Rules[O, C client.Object] struct {
	// Name is that of the generated function.
	Name  string
	Owner *object.Kind
	// Via is nil for the owner's own children.
	Via Via
	// AnyOwner accepts owners that are not the controller.
	AnyOwner bool
	// Records is nil unless the owner's own children may be beyond the reach of an ownerReference.
	Records Records
	// AlwaysRecord says that they all are, since they may be in another cluster.
	AlwaysRecord bool
	Optional     bool
	// Labels holds the label of the package's +kube:cache marker, if there is one.
	Labels map[string]string
	Child  filter.Rules[C]
}

// Ownership connects each O with the Cs that it owns, and lists those as Ls. It is immutable and safe for concurrent use.
type Ownership[O, C, L client.Object] struct {
	relation.Indexed[C]
	chain    Chain
	via      Via
	labels   map[string]string
	optional bool
	// owners is the reader that was given to OwnerIn, or nil.
	owners client.Reader
}

// New returns the relation that follows rules.
func New[O, C client.Object](rules Rules[O, C]) Ownership[O, C, C] {
	return newOwnership[C](rules, false)
}

// NewMetadata is New for a relation that watches only metadata, of the child and of each kind in Via.
func NewMetadata[O, C client.Object](rules Rules[O, C]) Ownership[O, C, object.Metadata] {
	return newOwnership[object.Metadata](rules, true)
}

func newOwnership[L, O, C client.Object](rules Rules[O, C], metadataOnly bool) Ownership[O, C, L] {
	kinds := []*object.Kind{rules.Owner, rules.Child.Kind}
	if rules.Via != nil {
		kinds = slices.Insert(kinds, 1, rules.Via.Kinds()...)
	}
	chain := make(Chain, len(kinds)-1)
	for i := range chain {
		watched := relation.Target{Kind: kinds[i+1], MetadataOnly: metadataOnly}.Watched()
		chain[i] = Link{Owner: kinds[i], Child: kinds[i+1], Watched: watched, anyOwner: rules.AnyOwner}
	}
	if first := &chain[0]; rules.Records != nil {
		if first.records, first.RecordKey, first.alwaysRecord = rules.Records, ownerRecordKey(rules.Owner), rules.AlwaysRecord; rules.Via == nil {
			rules.Child.SameRecord = func(a, b client.Object) bool { return rules.Records.Same(first, a, b) }
		}
	}
	// Only the rules of another kind's predicate could drop a change of owners.
	if child := &rules.Child; child.Only != nil || child.When != nil || child.Skip != nil || child.IgnoreOwnerReferences {
		child.Relinked = func(a, b client.Object) bool { return !chain[len(chain)-1].SameOwners(a, b) }
	}
	base := relation.NewBase(relation.ID{Function: rules.Name, Kind: rules.Owner}, rules.Child, func(reader client.Reader, in cache.Cache, p filter.Predicate[C]) *relation.Wiring {
		wiring := chain.wire(in, filter.GateOf(p), rules.Optional)
		if rules.Via != nil {
			rules.Via.Wire(chain, cmp.Or[client.Reader](in, reader), wiring)
		}
		return wiring
	})
	return Ownership[O, C, L]{relation.Indexed[C]{Base: base}, chain, rules.Via, rules.Labels, rules.Optional, nil}
}

// Filter returns a copy whose predicate also asks p about each event of a C, deletions too.
func (o Ownership[O, C, L]) Filter(p predicate.Predicate) Ownership[O, C, L] {
	o.Base = o.Base.Filter(p)
	return o
}

// After returns a copy whose requests are enqueued after a delay.
func (o Ownership[O, C, L]) After(delay time.Duration) Ownership[O, C, L] {
	o.Base = o.Base.After(delay)
	return o
}

// In returns a copy that watches, indexes and lists the Cs in another cache than the manager's.
// If that is another cluster's, the marker needs record=true.
func (o Ownership[O, C, L]) In(informers cache.Cache) Ownership[O, C, L] {
	o.Base = o.Base.In(informers)
	return o
}

// OwnerIn returns a copy whose Cleanup reads the owner with live, such as mgr.GetAPIReader(), and not in the children's cluster.
func (o Ownership[O, C, L]) OwnerIn(live client.Reader) Ownership[O, C, L] {
	o.owners = live
	return o
}

// ChainOf returns the links of an Ownership.
func ChainOf[O, C, L client.Object](o Ownership[O, C, L]) Chain {
	return o.chain
}

// List returns owner's children, sorted by namespace and name. It goes by UID, so a
// recreated owner inherits nothing. The reader must be backed by a cache that has the indexes.
func (o Ownership[O, C, L]) List(ctx context.Context, reader client.Reader, owner O) ([]L, error) {
	if object.IsNil(owner) {
		return nil, errors.New("listing children: the owner is nil")
	}
	return o.list(ctx, reader, o.chain[0].IDOf(owner), true)
}

// ListByName returns the children of every owner that has or had this name. It
// is for when the owner is gone.
func (o Ownership[O, C, L]) ListByName(ctx context.Context, reader client.Reader, owner types.NamespacedName) ([]L, error) {
	return o.list(ctx, reader, OwnerID{Key: o.chain[0].ownerKey(owner)}, false)
}

func (o Ownership[O, C, L]) list(ctx context.Context, reader client.Reader, owner OwnerID, byUID bool) ([]L, error) {
	reader = relation.ReaderOf(o.Base, reader)
	kind := o.chain[len(o.chain)-1].Child
	return relation.IfInstalled(relation.Target{Kind: kind, Optional: o.optional}, reader, func() ([]L, error) {
		children, err := o.chain.Children(ctx, reader, 0, owner, byUID)
		if err == nil && o.via != nil {
			children, err = o.via.Descend(ctx, o.chain, reader, children)
		}
		if err != nil {
			return nil, err
		}
		return object.AllAs[L](kind, children)
	})
}

// SetOwner makes child name owner: in an ownerReference where that is legal,
// and otherwise, or with record=true, in a label and an annotation. Give the child its name and
// namespace first. SetOwner refuses a child that another controller has, and
// takes one over from a predecessor of the same name. After OwnerIn it refuses to write an ownerReference.
//
// It also adds the label of a +kube:cache marker, unless child has that key already.
func (o Ownership[O, C, L]) SetOwner(owner O, child C) error {
	link, err := o.directLink("SetOwner", owner)
	if err != nil {
		return err
	}
	if object.IsNil(child) {
		return errors.New("SetOwner: the child is nil")
	}
	if err := link.setOwner(owner, child, o.owners != nil); err != nil {
		return fmt.Errorf("%s %s cannot own %s %s: %w", link.Owner.GVK.Kind, object.KeyText(client.ObjectKeyFromObject(owner)),
			link.Child.GVK.Kind, object.KeyText(client.ObjectKeyFromObject(child)), err)
	}
	AddLabels(child, o.labels)
	return nil
}

// AddLabels gives obj each label whose key it lacks, and reports whether there was one.
// It replaces the map, because callers often share one with a selector.
func AddLabels(obj client.Object, added map[string]string) bool {
	merged := labels.Merge(added, obj.GetLabels())
	if len(merged) == len(obj.GetLabels()) {
		return false
	}
	obj.SetLabels(merged)
	return true
}

// Cleanup deletes the children of an owner that is terminating or gone, and
// reports whether none is left. It is for a finalizer: call it until it is
// done. live must read from the API server, as mgr.GetAPIReader() does.
//
// A child that has other owners is only released. So is the Namespace that holds
// the owner, and so is every child of an owner that this process has seen with
// the orphan finalizer, as after kubectl delete --cascade=orphan.
//
// live and writer are for the children's cluster. If the owner is in another, call OwnerIn first.
func (o Ownership[O, C, L]) Cleanup(ctx context.Context, live client.Reader, writer client.Writer, owner O) (done bool, err error) {
	link, err := o.directLink("Cleanup", owner)
	if err != nil {
		return false, err
	}
	in, sweep := relation.ReaderOf(o.Base, nil), childSweep{link, link.IDOf(owner), live, writer, o.optional}
	if done, err = sweep.cleanup(ctx, owner, o.owners, in != nil || link.alwaysRecord); !done || in == nil {
		return done, err
	}
	// The reader of another cluster than the cache's finds no children either.
	if wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 5*time.Second, true, func(context.Context) (bool, error) {
		cached, _ := o.List(ctx, in, owner) // A cache that cannot list has nothing to object.
		return len(cached) == 0, nil
	}) != nil {
		return false, errors.New("the cache that was given to In has children that the live reader lacks; pass the reader and the client of that cache's cluster")
	}
	return true, nil
}

// Release takes owner off all its children, and deletes nothing. live must
// read from the API server, as mgr.GetAPIReader() does.
func (o Ownership[O, C, L]) Release(ctx context.Context, live client.Reader, writer client.Writer, owner O) error {
	link, err := o.directLink("Release", owner)
	if err != nil {
		return err
	}
	return childSweep{link, link.IDOf(owner), live, writer, o.optional}.releaseAll(ctx)
}

// directLink returns the link that a method which writes to children works on.
func (o Ownership[O, C, L]) directLink(method string, owner O) (*Link, error) {
	first := &o.chain[0]
	if len(o.chain) > 1 {
		return nil, fmt.Errorf("%s: a %s owns a %s only through a %s; use the +kube:owns relation that has type %[4]s and no via",
			method, first.Owner.GVK.Kind, o.chain[len(o.chain)-1].Child.GVK.Kind, first.Child.GVK.Kind)
	}
	if object.IsNil(owner) {
		return nil, fmt.Errorf("%s: the owner is nil", method)
	}
	return first, nil
}
