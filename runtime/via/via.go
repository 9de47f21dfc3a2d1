// Package via follows ownership through other kinds, as from a Deployment's owner to its Pods. It serves via=.
package via

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Through is the kinds between an owner and a child, from the owner down.
type Through []*object.Kind

// Kinds implements owns.Via.
func (t Through) Kinds() []*object.Kind {
	return t
}

// Wire implements owns.Via.
func (Through) Wire(chain owns.Chain, reader client.Reader, wiring *relation.Wiring) {
	wiring.Watches[0].Router = router(chain, reader)
	for i := range len(chain) - 1 {
		link := &chain[i]
		// A child's event leads nowhere while a link above it is not cached yet,
		// or is gone. That link's own creation or deletion wakes the owner instead.
		relinked := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld, e.ObjectNew
			return object.IsDeletion(object.UpdateKind(before, after), before, after) || !link.SameOwners(before, after)
		}}
		wiring.Watches = append(wiring.Watches, &relation.Watch{
			Object:     link.Watched.New(),
			Router:     router(chain[:i+1], reader),
			Gate:       filter.PlainGate(relinked, filter.LifecyclePaths),
			Between:    true,
			InMetadata: true,
		})
	}
}

// router routes the events of a chain's last kind to the owners at its top.
func router(chain owns.Chain, reader client.Reader) *relation.Router {
	above, last := chain[:len(chain)-1], &chain[len(chain)-1]
	r := last.Router()
	if len(above) == 0 {
		return r
	}
	r.Find = func(ctx context.Context, child client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
		var buffer [2]owns.OwnerID
		owners, err := climb(ctx, above, reader, last.AppendOwners(buffer[:0], child))
		for _, owner := range owners {
			keys = append(keys, owner.Key)
		}
		return keys, err
	}
	return r
}

// climb follows objects of a chain's last kind up to the owners at its top.
// It takes one step for each link, so a cycle of owners cannot hold it.
func climb(ctx context.Context, chain owns.Chain, reader client.Reader, objects []owns.OwnerID) (owners []owns.OwnerID, failure error) {
	ctx = object.WithMetadataSufficing(ctx, true)
	for level := len(chain) - 1; level >= 0; level-- {
		link := &chain[level]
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

// Descend implements owns.Via.
func (Through) Descend(ctx context.Context, chain owns.Chain, reader client.Reader, children []client.Object) ([]client.Object, error) {
	for level := 1; level < len(chain); level++ {
		parents, seen := children, map[types.NamespacedName]bool{}
		children = nil
		for _, parent := range parents {
			found, err := chain.Children(ctx, reader, level, chain[level].IDOf(parent), true)
			if err != nil {
				return nil, err
			}
			for _, child := range found {
				if key := client.ObjectKeyFromObject(child); !seen[key] {
					seen[key], children = true, append(children, child)
				}
			}
		}
	}
	object.Sort(children)
	return children, nil
}
