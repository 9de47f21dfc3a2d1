package cacheplan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// Adopt gives the label to each child that lacks it, and to each object below a
// child that a via= needs in the cache. It is for those from before the marker.
// It changes no template, so no Pod restarts. An object that it fails to patch
// does not hold up the others, and it may be called again.
//
// live must read from the API server, as mgr.GetAPIReader() does. Adopt lists
// all namespaces; for one, pass a client.NewNamespacedClient.
func (p Plan) Adopt(ctx context.Context, live client.Reader, writer client.Writer) (labelled int, err error) {
	switch {
	case p.label == nil:
		return 0, errNoCachePlan
	case live == nil || writer == nil:
		return 0, errors.New("adopting children: the live reader or the writer is nil")
	}
	for _, chain := range p.chains {
		if index.ReadsFromCache(ctx, live, chain[0].Child, metav1.NamespaceDefault) {
			return 0, errors.New("adopting children: the live reader answers from a cache; pass mgr.GetAPIReader()")
		}
	}
	list := func(kind *object.Kind, visit func(client.Object) error) error {
		_, err := cacheView{kind: kind}.each(ctx, live, kind.AsMetadata().List, client.ListOptions{}, visit)
		return err
	}
	var failure error
	for _, chain := range p.chains {
		listErr := p.eachDescendant(chain, list, func(level int, obj client.Object) {
			if kind := chain[level].Child; !p.label.isOn(obj) && (level == 0 || p.label.narrows(kind)) && ctx.Err() == nil {
				switch err := p.label.patch(ctx, writer, obj); {
				case err == nil:
					labelled++
				case failure == nil && client.IgnoreNotFound(err) != nil:
					failure = fmt.Errorf("labelling %s %s: %w", kind.GVK.Kind, object.KeyText(client.ObjectKeyFromObject(obj)), err)
				}
			}
		})
		failure = cmp.Or(failure, listErr)
	}
	return labelled, cmp.Or(failure, ctx.Err())
}

// patch adds the label to a stored object. The UID keeps it off a successor of the same name.
func (l *Label) patch(ctx context.Context, writer client.Writer, obj client.Object) error {
	type change struct {
		UID    types.UID         `json:"uid,omitempty"`
		Labels map[string]string `json:"labels"`
	}
	text, err := json.Marshal(map[string]change{"metadata": {obj.GetUID(), l.asSet()}})
	if err != nil {
		return err
	}
	return writer.Patch(ctx, obj, client.RawPatch(types.MergePatchType, text))
}

// kindLister calls visit with the metadata of each object of a kind.
type kindLister func(kind *object.Kind, visit func(client.Object) error) error

// eachDescendant visits the children of all the owners at the top of a chain, and
// then what those own, as far down as the label matters. It lists each kind once.
func (p Plan) eachDescendant(chain owns.Chain, list kindLister, visit func(level int, obj client.Object)) error {
	for len(chain) > 1 && !p.label.narrows(chain[len(chain)-1].Child) {
		chain = chain[:len(chain)-1]
	}
	var parents map[types.UID]bool
	for level := 0; level < len(chain) && (level == 0 || len(parents) > 0); level++ {
		link, found := &chain[level], map[types.UID]bool{}
		err := list(link.Child, func(obj client.Object) error {
			if slices.ContainsFunc(link.AppendOwners(nil, obj), func(owner owns.OwnerID) bool { return level == 0 || parents[owner.UID] }) {
				found[obj.GetUID()] = true
				visit(level, obj)
			}
			return nil
		})
		// A kind whose CRD is missing has no objects.
		if err != nil && !apimeta.IsNoMatchError(err) {
			return fmt.Errorf("listing %s: %w", link.Child.GVK.Kind, err)
		}
		parents = found
	}
	return nil
}
