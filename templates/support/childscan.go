package support

//support:needs cleanup

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// childScope is one list that may hold children.
type childScope []client.ListOption

// scopes returns the lists that together hold every child. The API server
// cannot select on ownerReferences.
func (s childSweep) scopes() (scopes []childScope) {
	if s.link.child.namespaced || !s.link.owner.namespaced {
		scopes = append(scopes, childScope{client.InNamespace(s.owner.key.Namespace)})
	}
	switch label := ownerLabelKey(s.link.recordKey); {
	case s.link.recordKey == "":
		return scopes
	case s.owner.uid == "":
		return append(scopes, childScope{client.HasLabels{label}})
	default:
		return append(scopes, childScope{client.MatchingLabels{label: string(s.owner.uid)}})
	}
}

// scopeOf returns the list of one child. Unlike a Get, it needs no further right.
func scopeOf(child client.Object) childScope {
	return childScope{client.InNamespace(child.GetNamespace()), client.MatchingFields{"metadata.name": child.GetName()}}
}

// childScan is what eachChild met.
type childScan struct {
	found, conflict bool
	requests        int
}

// eachChild calls act on the owner's children, a page at a time. Each holds only
// its metadata. A child on which act fails does not hold up the others.
func (s childSweep) eachChild(ctx context.Context, scopes []childScope, act func(client.Object) error) (scan childScan, failure error) {
	for _, scope := range scopes {
		for token, more := "", true; more; more = token != "" {
			page, err := s.listPage(ctx, scope, token)
			if err != nil {
				return scan, err
			}
			token, scan.requests = page.Continue, scan.requests+1
			for i := range page.Items {
				if ctx.Err() != nil {
					return scan, ctx.Err()
				}
				if owned, err := s.owns(&page.Items[i]); err != nil {
					return scan, err
				} else if !owned {
					continue
				}
				scan.found = true
				child := s.link.child.withMetadata(page.Items[i].ObjectMeta)
				if err := client.IgnoreNotFound(act(child)); apierrors.IsConflict(err) {
					scan.conflict = true
				} else if err != nil && failure == nil {
					failure = fmt.Errorf("%s %s: %w", s.link.child.gvk.Kind, indexKeyOf(client.ObjectKeyFromObject(child)), err)
				}
			}
		}
	}
	return scan, failure
}

func (s childSweep) listPage(ctx context.Context, scope childScope, token string) (*metav1.PartialObjectMetadataList, error) {
	const pageSize = 500
	kind := s.link.child.gvk
	list := func(opts ...client.ListOption) (*metav1.PartialObjectMetadataList, error) {
		page := &metav1.PartialObjectMetadataList{}
		page.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		return page, s.live.List(ctx, page, append(opts, scope...)...)
	}
	page, err := list(client.Limit(pageSize), client.Continue(token))
	if err == nil && len(page.Items) == pageSize && token == "" && page.Continue == "" {
		// Some readers stop at the limit without saying so.
		page, err = list()
	}
	switch {
	case s.optional && (apimeta.IsNoMatchError(err) || apierrors.IsNotFound(err)):
		return &metav1.PartialObjectMetadataList{}, nil
	case err != nil:
		return nil, fmt.Errorf("listing %s: %w", kind.Kind, err)
	case page.Continue == "continue-not-supported":
		return nil, errCachedReader
	default:
		return page, nil
	}
}

// owns reports whether child is the owner's. An owner without a UID, as a fake
// client has them, must not pass for childless where the children have one.
func (s childSweep) owns(child client.Object) (bool, error) {
	owners := s.link.appendOwners(nil, child)
	if s.owner.uid == "" && slices.ContainsFunc(owners, func(named ownerID) bool { return named.key == s.owner.key && named.uid != "" }) {
		return false, fmt.Errorf("cannot tell the children of %s %s: the object passed has no UID", s.link.owner.gvk.Kind, indexKeyOf(s.owner.key))
	}
	return slices.Contains(owners, s.owner), nil
}
