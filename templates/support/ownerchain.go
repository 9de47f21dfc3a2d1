package support

//support:needs cachereads handler listing ownerlink

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// ownerChain is the links from an owner down to a child. A direct relation has one.
type ownerChain []ownerLink

// asMetadata returns the same kind, with objects and lists that hold only metadata.
func (k *objectKind) asMetadata() *objectKind {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(k.gvk.GroupVersion().WithKind(k.gvk.Kind + "List"))
	return &objectKind{gvk: k.gvk, namespaced: k.namespaced, object: k.newMetadata(), list: list}
}

func (c ownerChain) indexName() string {
	var kinds []string
	for _, link := range c {
		kind := link.owner.gvk.GroupKind().String()
		if !link.owner.namespaced {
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
	return name
}

// indexKeys serves every kind in the chain, so that one name and one function describe all its indexes.
func (c ownerChain) indexKeys(child client.Object) (keys []string) {
	if isNilObject(child) {
		return nil
	}
	for i := range c {
		for _, owner := range c[i].appendOwners(nil, child) {
			keys = append(keys, c.indexKey(i, owner.key))
		}
	}
	return withoutRepeats(keys)
}

func (c ownerChain) indexKey(level int, owner types.NamespacedName) string {
	if len(c) == 1 {
		return indexKeyOf(owner)
	}
	return c[level].owner.gvk.Kind + ":" + indexKeyOf(owner)
}

// router routes the events of the chain's last kind to the owners at its top.
func (c ownerChain) router(reader client.Reader) *eventRouter {
	last := &c[len(c)-1]
	var warned atomic.Bool
	return &eventRouter{
		kind:    last.child,
		stateOf: func(child client.Object) string { return fmt.Sprint(last.appendOwners(nil, child)) },
		find: func(ctx context.Context, child client.Object, keys []types.NamespacedName) (_ []types.NamespacedName, err error) {
			var buffer [2]ownerID
			owners := last.appendOwners(buffer[:0], child)
			if len(owners) == 0 && last.recordKey != "" && !warned.Load() {
				if err := checkOwnerRecord(child, last.child, last.recordKey); err != nil && !warned.Swap(true) {
					logf.FromContext(ctx).WithName("predicate-gen").Error(err,
						"A child has half of its owner record, so it wakes no owner and no List finds it; if a Transform of the cache strips the other half, keep that key",
						"kind", last.child.gvk.Kind, "object", client.ObjectKeyFromObject(child))
				}
			}
			if len(c) > 1 {
				owners, err = c[:len(c)-1].climb(ctx, reader, owners)
			}
			for _, owner := range owners {
				keys = append(keys, owner.key)
			}
			return keys, err
		},
	}
}

// climb follows objects of the chain's last kind up to the owners at its top.
// It takes one step for each link, so a cycle of owners cannot hold it.
func (c ownerChain) climb(ctx context.Context, reader client.Reader, objects []ownerID) (owners []ownerID, failure error) {
	for level := len(c) - 1; level >= 0; level-- {
		link := &c[level]
		if reader == nil {
			return nil, fmt.Errorf("via needs a reader for %s", link.child.gvk.Kind)
		}
		owners = nil
		for _, id := range withoutRepeats(objects) {
			obj := link.watched.newObject()
			switch err := reader.Get(ctx, id.key, obj); {
			case isOutsideCache(err): // No link in that namespace is ours to see.
			case client.IgnoreNotFound(err) != nil:
				failure = fmt.Errorf("reading %s %s: %w", link.child.gvk.Kind, indexKeyOf(id.key), err)
			case err == nil && obj.GetUID() == id.uid:
				owners = link.appendOwners(owners, obj)
			}
		}
		objects = owners
	}
	return owners, failure
}

// listDescendants follows the chain down from owner, whose UID counts only if byUID.
func listDescendants[C client.Object](ctx context.Context, reader client.Reader, chain ownerChain, owner ownerID, byUID bool) ([]C, error) {
	index, parents := chain.indexName(), []ownerID{owner}
	var descendants []C
	for level := range chain {
		link := &chain[level]
		var next []ownerID
		seen := map[types.NamespacedName]bool{}
		for _, parent := range parents {
			var within client.InNamespace
			if link.recordKey == "" {
				within = client.InNamespace(parent.key.Namespace)
			}
			children, err := listIndexed[client.Object](ctx, reader, link.watched, index, chain.indexKey(level, parent.key), within)
			if err != nil {
				return nil, err
			}
			for _, child := range children {
				key := client.ObjectKeyFromObject(child)
				if seen[key] || !slices.ContainsFunc(link.appendOwners(nil, child), func(named ownerID) bool {
					return named == parent || named.key == parent.key && level == 0 && !byUID
				}) {
					continue
				}
				seen[key] = true
				if level < len(chain)-1 {
					next = append(next, chain[level+1].idOf(child))
				} else if typed, _, ok := objectAs[C](link.child, child); ok {
					descendants = append(descendants, typed)
				}
			}
		}
		parents = next
	}
	sortObjects(descendants)
	return descendants, nil
}
