package owns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
)

var errCachedReader = errors.New("the live reader answers from a cache, which may lack a new child or a live owner; pass mgr.GetAPIReader()")
var errMayBeAway = errors.New("it may be alive in another cluster than its children; call OwnerIn(mgr.GetAPIReader()) first")

// childSweep deletes or releases one owner's children. It trusts no cache:
// every object is read live, and every write holds only if the object is still
// the one that was read.
type childSweep struct {
	link   *Link
	owner  OwnerID
	live   client.Reader
	writer client.Writer
	// optional says that there are no children if the API server lacks their kind.
	optional bool
}

func (s childSweep) validate(ctx context.Context) error {
	if s.live == nil || s.writer == nil {
		return errors.New("the live reader or the writer is nil")
	}
	if s.owner.Key.Name == "" || s.link.Owner.Namespaced && s.owner.Key.Namespace == "" {
		return fmt.Errorf("the %s needs its name and namespace", s.link.Owner.GVK.Kind)
	}
	if _, isCache := s.live.(cache.Informers); isCache || index.ReadsFromCache(ctx, s.live, s.link.Child.AsMetadata(), s.owner.Key.Namespace) {
		return errCachedReader
	}
	return nil
}

// cleanup reads the owner with owners, which may be nil. mayBeAway says that live may be for another cluster than the owner's.
func (s childSweep) cleanup(ctx context.Context, owner client.Object, owners client.Reader, mayBeAway bool) (done bool, err error) {
	if err := s.validate(ctx); err != nil {
		return false, err
	}
	_, isWatchedAway := watchedAway.Get(family{s.owner.UID, s.link.Child.GVK.GroupKind()})
	orphan, err := s.confirmDeleted(ctx, owners, mayBeAway || isWatchedAway)
	if errors.Is(err, errMayBeAway) {
		// Without a child it does not matter, as for a call after the finalizer has gone.
		if isDone, _ := s.isChildless(ctx, s.scopes()); isDone {
			return true, nil
		}
	}
	if err != nil {
		return false, err
	}
	_, wasSeenOrphaning := orphaning.Get(s.owner.UID)
	orphan = orphan || wasSeenOrphaning || hasOrphanFinalizer(owner)

	var deleted []childScope
	held := false
	scan, err := s.eachChild(ctx, s.scopes(), func(child client.Object) error {
		if stays, err := s.mustStay(ctx, owners, child, orphan); err != nil {
			return err
		} else if stays {
			return s.release(ctx, child)
		}
		held = held || child.GetDeletionTimestamp() != nil || len(child.GetFinalizers()) > 0
		if child.GetDeletionTimestamp() != nil {
			return nil
		}
		deleted = append(deleted, scopeOf(child))
		return s.delete(ctx, child)
	})
	if err != nil || scan.conflict || held || !scan.found {
		return err == nil && !scan.found, err
	}
	// A grace period can hold a deleted child too, so only a new look can tell.
	// Where the children are few among many objects, it goes by their names.
	scopes := s.scopes()
	if scan.requests > len(scopes) && len(deleted) < scan.requests {
		scopes = deleted
	}
	return s.isChildless(ctx, scopes)
}

func (s childSweep) isChildless(ctx context.Context, scopes []childScope) (bool, error) {
	scan, err := s.eachChild(ctx, scopes, func(client.Object) error { return nil })
	return err == nil && !scan.found, err
}

// confirmDeleted fails unless the owner is terminating or gone.
func (s childSweep) confirmDeleted(ctx context.Context, owners client.Reader, mayBeAway bool) (orphan bool, err error) {
	if owners != nil {
		s.live, mayBeAway = owners, false
	}
	name := s.link.Owner.GVK.Kind + " " + object.KeyText(s.owner.Key)
	current := s.link.Owner.New()
	err = s.live.Get(ctx, s.owner.Key, current)
	switch missing := index.NotFoundDetails(err); {
	case mayBeAway && (err != nil || current.GetUID() != s.owner.UID):
		return false, errors.Join(fmt.Errorf("refusing to clean up after %s: %w", name, errMayBeAway), err)
	case missing != nil && missing.Name == s.owner.Key.Name:
	case err != nil:
		return false, fmt.Errorf("reading %s: %w", name, err)
	case current.GetUID() != s.owner.UID && s.owner.UID == "":
		return false, fmt.Errorf("refusing to clean up after %s: the object passed has no UID", name)
	case current.GetUID() != s.owner.UID: // A successor has its name.
	case current.GetDeletionTimestamp() == nil:
		return false, fmt.Errorf("refusing to clean up after %s: it is not being deleted", name)
	default:
		return hasOrphanFinalizer(current), nil
	}
	// A cache also lacks an owner that is new, or that has left its selector.
	if index.ReadsFromCache(ctx, s.live, s.link.Owner, s.owner.Key.Namespace) {
		return false, fmt.Errorf("refusing to clean up after %s: %w", name, errCachedReader)
	}
	return false, nil
}

func (s childSweep) releaseAll(ctx context.Context) error {
	if err := s.validate(ctx); err != nil {
		return err
	}
	err := wait.ExponentialBackoffWithContext(ctx, wait.Backoff{Duration: 10 * time.Millisecond, Factor: 3, Steps: 5}, func(ctx context.Context) (bool, error) {
		scan, err := s.eachChild(ctx, s.scopes(), func(child client.Object) error { return s.release(ctx, child) })
		return !scan.conflict, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("a %s changed each time it was to be released; call Release again", s.link.Child.GVK.Kind)
	}
	return err
}

func (s childSweep) hasOtherOwners(child client.Object) bool {
	rest := child.DeepCopyObject().(client.Object)
	s.link.removeOwner(s.owner, rest)
	return len(rest.GetOwnerReferences()) > 0 || len(ownerRecordsOf(rest, s.link.Child)) > 0
}

// mustStay reports whether child is only to be released. That includes the owner and its
// Namespace, which cannot go before the owner does, whose finalizer would then wait for ever.
func (s childSweep) mustStay(ctx context.Context, owners client.Reader, child client.Object, orphan bool) (bool, error) {
	if stays := orphan || s.hasOtherOwners(child) || s.link.isOwnerItself(s.owner, child); stays || s.link.records == nil {
		return stays, nil
	}
	return s.link.records.HoldsOwner(ctx, s.link, s.live, owners, child, s.owner)
}

func (s childSweep) release(ctx context.Context, child client.Object) error {
	released := child.DeepCopyObject().(client.Object)
	s.link.removeOwner(s.owner, released)
	return s.writer.Patch(ctx, released, client.MergeFromWithOptions(child, client.MergeFromWithOptimisticLock{}))
}

func (s childSweep) delete(ctx context.Context, child client.Object) error {
	// Without a policy, some kinds orphan their own children: a Job its Pods.
	policy := metav1.DeletePropagationBackground
	if hasOrphanFinalizer(child) {
		policy = metav1.DeletePropagationOrphan
	}
	uid, version := child.GetUID(), child.GetResourceVersion()
	return s.writer.Delete(ctx, child, client.Preconditions{UID: &uid, ResourceVersion: &version}, client.PropagationPolicy(policy))
}

func hasOrphanFinalizer(obj client.Object) bool {
	return slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

// orphaning holds the UIDs of the owners that were cached with the orphan finalizer. The
// garbage collector takes that off at once, and knows nothing of recorded children.
var orphaning = lru.New(100_000)

// watchedAway holds the families whose owner was cached by a relation with In.
// Their children may be in another cluster, also for a copy of the relation without In.
var watchedAway = lru.New(100_000)

// family is one owner's children of one kind.
type family struct {
	owner types.UID
	child schema.GroupKind
}

// noting returns an index that calls note for each owner. It has no keys, and is an index because a cache
// calls that for each version of an object before Reconcile can read a later one, on a standby replica too.
func noting(owner *object.Kind, name string, note func(client.Object)) index.Definition {
	return index.Definition{Kind: owner, Name: "predicate-gen/" + name + index.PerCopy, Keys: func(obj client.Object) []string {
		if obj.GetUID() != "" {
			note(obj)
		}
		return nil
	}}
}

// childScope is one list that may hold children.
type childScope []client.ListOption

// scopes returns the lists that together hold every child. The API server
// cannot select on ownerReferences.
func (s childSweep) scopes() (scopes []childScope) {
	if s.link.Child.Namespaced || !s.link.Owner.Namespaced {
		scopes = append(scopes, childScope{client.InNamespace(s.owner.Key.Namespace)})
	}
	if s.link.records != nil {
		scopes = append(scopes, childScope{s.link.records.Selector(s.link, s.owner)})
	}
	return scopes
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
				child := s.link.Child.WithMetadata(page.Items[i].ObjectMeta)
				if err := client.IgnoreNotFound(act(child)); apierrors.IsConflict(err) {
					scan.conflict = true
				} else if err != nil && failure == nil {
					failure = fmt.Errorf("%s %s: %w", s.link.Child.GVK.Kind, object.KeyText(client.ObjectKeyFromObject(child)), err)
				}
			}
		}
	}
	return scan, failure
}

func (s childSweep) listPage(ctx context.Context, scope childScope, token string) (*metav1.PartialObjectMetadataList, error) {
	const pageSize = 500
	kind := s.link.Child.GVK
	list := func(opts ...client.ListOption) (*metav1.PartialObjectMetadataList, error) {
		page := s.link.Child.AsMetadata().List.(*metav1.PartialObjectMetadataList)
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
	owners := s.link.AppendOwners(nil, child)
	if s.owner.UID == "" && slices.ContainsFunc(owners, func(named OwnerID) bool { return named.Key == s.owner.Key && named.UID != "" }) {
		return false, fmt.Errorf("cannot tell the children of %s %s: the object passed has no UID", s.link.Owner.GVK.Kind, object.KeyText(s.owner.Key))
	}
	return slices.Contains(owners, s.owner), nil
}
