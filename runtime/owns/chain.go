package owns

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Chain is the links from an owner down to a child. A direct relation has one.
type Chain []Link

// Via is what only a chain of several links needs. Package via has it.
type Via interface {
	// Kinds lists those between the owner and the child, from the owner down.
	Kinds() []*object.Kind
	// Wire adds the watches on those, and has every watch route its events to the top of the chain.
	Wire(Chain, client.Reader, *relation.Wiring)
	// Descend follows the chain from the owner's own children to its end.
	Descend(ctx context.Context, c Chain, reader client.Reader, children []client.Object) ([]client.Object, error)
}

// IndexName returns the name of the index on each kind below the owner.
func (c Chain) IndexName() string {
	var kinds []string
	for _, link := range c {
		kind := link.Owner.GVK.GroupKind().String()
		if !link.Owner.Namespaced {
			kind += "(cluster)"
		}
		kinds = append(kinds, kind)
	}
	name := "predicate-gen/owner/" + strings.Join(kinds, "/")
	if c[0].anyOwner {
		name += "/any"
	}
	if c[0].records != nil {
		name += "/recorded"
	}
	if c[0].alwaysRecord {
		name += "/always"
	}
	return name
}

// indexKeys serves every kind in the chain, so that one name and one function describe all its indexes.
func (c Chain) indexKeys(child client.Object) (keys []string) {
	if object.IsNil(child) {
		return nil
	}
	for i := range c {
		for _, owner := range c[i].AppendOwners(nil, child) {
			keys = append(keys, c.IndexKey(i, owner.Key))
		}
	}
	return object.Distinct(keys)
}

// IndexKey returns the key under which one level of the chain holds an owner's children.
func (c Chain) IndexKey(level int, owner types.NamespacedName) string {
	if len(c) == 1 {
		return object.KeyText(owner)
	}
	return c[level].Owner.GVK.Kind + ":" + object.KeyText(owner)
}

// indexOf returns the index on the children of one level.
func (c Chain) indexOf(level int) index.Definition {
	return index.Definition{Kind: c[level].Watched, Name: c.IndexName(), Keys: c.indexKeys, InMetadata: true}
}

// Children returns the objects that name parent at one level, sorted. Its UID counts only if byUID.
func (c Chain) Children(ctx context.Context, reader client.Reader, level int, parent OwnerID, byUID bool) ([]client.Object, error) {
	link := &c[level]
	var within client.InNamespace
	if link.records == nil {
		within = client.InNamespace(parent.Key.Namespace)
	}
	children, err := index.List[client.Object](object.WithMetadataSufficing(ctx, level < len(c)-1), reader, c.indexOf(level), c.IndexKey(level, parent.Key), within)
	return slices.DeleteFunc(children, func(child client.Object) bool {
		owners := link.AppendOwners(nil, child)
		if link.alwaysRecord && !byUID { // In another cluster, an ownerReference of that name is to another object.
			owners = link.appendRecorded(nil, child)
		}
		return !slices.ContainsFunc(owners, func(named OwnerID) bool { return named == parent || named.Key == parent.Key && !byUID })
	}), err
}

// wire describes the watch on the chain's last kind, which has gate, and the indexes on all.
func (c Chain) wire(in cache.Cache, gate filter.Gate, optional bool) *relation.Wiring {
	owner, last := c[0].Owner, &c[len(c)-1]
	wiring := &relation.Wiring{
		Description: owner.GVK.Kind + " owns " + last.Child.GVK.Kind,
		Subject:     owner,
		Stated:      []*object.Kind{owner},
		Optional:    optional,
		Watches:     []*relation.Watch{{Object: last.Watched.New(), Router: last.Router(), Gate: gate, InMetadata: true}},
	}
	for i := range c {
		definition := c.indexOf(i)
		definition.In = in
		wiring.Stated, wiring.Indexes = append(wiring.Stated, c[i].Child), append(wiring.Indexes, definition)
	}
	if last.records != nil {
		wiring.Indexes = append(wiring.Indexes, noting(owner, "orphaning", func(obj client.Object) {
			if hasOrphanFinalizer(obj) {
				orphaning.Add(obj.GetUID(), true)
			}
		}))
	}
	if child := c[0].Child.GVK.GroupKind(); in != nil && !c[0].alwaysRecord {
		wiring.Indexes = append(wiring.Indexes, noting(owner, "away/"+child.String(), func(obj client.Object) { watchedAway.Add(family{obj.GetUID(), child}, true) }))
	}
	return wiring
}
