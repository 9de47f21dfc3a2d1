package cacheplan

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// Adopt gives the label to each direct child of this package's controllers that lacks its
// key. It overwrites no value and changes no template, so no Pod restarts. An object
// that it fails to patch does not hold up the others, and it may be called again.
//
// live must read from the API server, as mgr.GetAPIReader() does. Adopt lists
// all namespaces; for one, pass a client.NewNamespacedClient.
func (p Plan) Adopt(ctx context.Context, live client.Reader, writer client.Writer) (labelled int, failure error) {
	switch {
	case p.rules == nil:
		return 0, errNoPlan
	case live == nil || writer == nil:
		return 0, errors.New("adopting children: the live reader or the writer is nil")
	}
	for _, chain := range p.rules.Children {
		link := &chain[0]
		kind := link.Child.AsMetadata()
		if index.ReadsFromCache(ctx, live, kind, metav1.NamespaceDefault) {
			return labelled, errors.New("adopting children: the live reader answers from a cache; pass mgr.GetAPIReader()")
		}
		err := view{gvk: kind.GVK}.each(ctx, live, kind.List, client.ListOptions{}, func(child client.Object) error {
			switch patched, err := p.adopt(ctx, live, writer, link, child); {
			case patched:
				labelled++
			case client.IgnoreNotFound(err) != nil:
				failure = cmp.Or(failure, fmt.Errorf("labelling %s %s: %w", kind.GVK.Kind, object.KeyText(client.ObjectKeyFromObject(child)), err))
			}
			return ctx.Err()
		})
		// A kind whose CRD is missing has no objects.
		if err != nil && !apimeta.IsNoMatchError(err) {
			failure = cmp.Or(failure, fmt.Errorf("listing %s: %w", kind.GVK.Kind, err))
		}
	}
	return labelled, failure
}

// adopt labels an object if it is a child. The patch holds only for the version that was judged.
func (p Plan) adopt(ctx context.Context, live client.Reader, writer client.Writer, link *owns.Link, child client.Object) (patched bool, _ error) {
	key, isStale := client.ObjectKeyFromObject(child), false
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if isStale {
			found, err := index.ListObjects[client.Object](ctx, live, link.Child.AsMetadata(), byName(key))
			if err != nil || len(found) == 0 {
				return err
			}
			child = found[0]
			child.GetObjectKind().SetGroupVersionKind(link.Child.GVK)
		}
		isStale = true
		labelled := child.DeepCopyObject().(client.Object)
		if len(link.AppendOwners(nil, child)) == 0 || !owns.AddLabels(labelled, p.rules.Labels) {
			return nil
		}
		err := writer.Patch(ctx, labelled, client.MergeFromWithOptions(child, client.MergeFromWithOptimisticLock{}))
		patched = err == nil
		return err
	})
	return patched, err
}
