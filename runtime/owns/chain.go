package owns

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Chain is the links from an owner down to a child. A direct relation has one.
type Chain []Link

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
	if c[0].recordKey != "" {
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

// router routes the events of the chain's last kind to the owners at its top.
func (c Chain) router(reader client.Reader) *relation.Router {
	last := &c[len(c)-1]
	var warned atomic.Bool
	return &relation.Router{
		Kind:    last.Child,
		StateOf: func(child client.Object) string { return fmt.Sprint(last.AppendOwners(nil, child)) },
		Find: func(ctx context.Context, child client.Object, keys []types.NamespacedName) (_ []types.NamespacedName, err error) {
			var buffer [2]OwnerID
			owners := last.AppendOwners(buffer[:0], child)
			if len(owners) == 0 && last.recordKey != "" && !warned.Load() {
				if err := checkOwnerRecord(child, last.Child, last.recordKey); err != nil && !warned.Swap(true) {
					object.Log(ctx).Error(err,
						"A child has half of its owner record, so it wakes no owner and no List finds it; if a Transform of the cache strips the other half, keep that key",
						"kind", last.Child.GVK.Kind, "object", client.ObjectKeyFromObject(child))
				}
			}
			if len(c) > 1 {
				owners, err = c[:len(c)-1].climb(ctx, reader, owners)
			}
			for _, owner := range owners {
				keys = append(keys, owner.Key)
			}
			return keys, err
		},
	}
}

// climb follows objects of the chain's last kind up to the owners at its top.
// It takes one step for each link, so a cycle of owners cannot hold it.
func (c Chain) climb(ctx context.Context, reader client.Reader, objects []OwnerID) (owners []OwnerID, failure error) {
	ctx = object.WithMetadataSufficing(ctx, true)
	for level := len(c) - 1; level >= 0; level-- {
		link := &c[level]
		if reader == nil {
			return nil, fmt.Errorf("via needs a reader for %s", link.Child.GVK.Kind)
		}
		owners = nil
		for _, id := range object.Distinct(objects) {
			obj := link.Watched.New()
			switch err := reader.Get(ctx, id.Key, obj); {
			case index.IsOutsideCache(err): // No link in that namespace is ours to see.
			case client.IgnoreNotFound(err) != nil:
				failure = fmt.Errorf("reading %s %s: %w", link.Child.GVK.Kind, object.KeyText(id.Key), err)
			case err == nil && obj.GetUID() == id.UID:
				owners = link.AppendOwners(owners, obj)
			}
		}
		objects = owners
	}
	return owners, failure
}

// listDescendants follows the chain down from owner, whose UID counts only if byUID.
func listDescendants[C client.Object](ctx context.Context, reader client.Reader, chain Chain, owner OwnerID, byUID bool) ([]C, error) {
	parents := []OwnerID{owner}
	var descendants []client.Object
	for level := range chain {
		link := &chain[level]
		ctx := object.WithMetadataSufficing(ctx, level < len(chain)-1)
		var next []OwnerID
		seen := map[types.NamespacedName]bool{}
		for _, parent := range parents {
			var within client.InNamespace
			if link.recordKey == "" {
				within = client.InNamespace(parent.Key.Namespace)
			}
			children, err := index.List[client.Object](ctx, reader, chain.indexOf(level), chain.IndexKey(level, parent.Key), within)
			if err != nil {
				return nil, err
			}
			for _, child := range children {
				key := client.ObjectKeyFromObject(child)
				owners := link.AppendOwners(nil, child)
				if link.alwaysRecord && !byUID { // In another cluster, an ownerReference of that name is to another object.
					owners = link.appendRecorded(nil, child)
				}
				if seen[key] || !slices.ContainsFunc(owners, func(named OwnerID) bool {
					return named == parent || named.Key == parent.Key && level == 0 && !byUID
				}) {
					continue
				}
				seen[key] = true
				if level < len(chain)-1 {
					next = append(next, chain[level+1].idOf(child))
				} else {
					descendants = append(descendants, child)
				}
			}
		}
		parents = next
	}
	object.Sort(descendants)
	return object.AllAs[C](chain[len(chain)-1].Child, descendants)
}

// wire describes the watches on the chain's kinds. gate is that of the last.
func (c Chain) wire(reader client.Reader, in cache.Cache, gate filter.Gate, optional bool) *relation.Wiring {
	reader = cmp.Or[client.Reader](in, reader)
	owner, last := c[0].Owner, &c[len(c)-1]
	wiring := &relation.Wiring{
		Description: owner.GVK.Kind + " owns " + last.Child.GVK.Kind,
		Subject:     owner,
		Stated:      []*object.Kind{owner},
		Optional:    optional,
		Watches:     []*relation.Watch{{Object: last.Watched.New(), Router: c.router(reader), Gate: gate, InMetadata: true}},
	}
	for i := range c {
		link, definition := &c[i], c.indexOf(i)
		definition.In = in
		wiring.Stated, wiring.Indexes = append(wiring.Stated, link.Child), append(wiring.Indexes, definition)
		if link == last {
			break
		}
		// A child's event leads nowhere while a link above it is not cached yet,
		// or is gone. That link's own creation or deletion wakes the owner instead.
		relinked := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld, e.ObjectNew
			return object.IsDeletion(object.UpdateKind(before, after), before, after) || !link.sameOwners(before, after)
		}}
		wiring.Watches = append(wiring.Watches, &relation.Watch{
			Object:     link.Watched.New(),
			Router:     c[:i+1].router(reader),
			Gate:       filter.PlainGate(relinked, filter.LifecyclePaths),
			Between:    true,
			InMetadata: true,
		})
	}
	if last.recordKey != "" {
		wiring.Indexes = append(wiring.Indexes, orphanIndex(owner))
	}
	return wiring
}
