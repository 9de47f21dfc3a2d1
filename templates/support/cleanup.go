package support

//support:needs indexing ownerlink retry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var errCachedReader = errors.New("the live reader is a cache, which may lack a new child; pass mgr.GetAPIReader()")

// childSweep deletes or releases one owner's children. It trusts no cache:
// every object is read live, and every write holds only if the object is still
// the one that was read.
type childSweep struct {
	link   *ownerLink
	owner  ownerID
	live   client.Reader
	writer client.Writer
}

func (s childSweep) validate() error {
	if s.live == nil || s.writer == nil {
		return errors.New("the live reader or the writer is nil")
	}
	if _, cached := s.live.(cache.Informers); cached {
		return errCachedReader
	}
	if s.owner.key.Name == "" || s.link.owner.namespaced && s.owner.key.Namespace == "" {
		return fmt.Errorf("the %s needs its name and namespace", s.link.owner.gvk.Kind)
	}
	return nil
}

func (s childSweep) cleanup(ctx context.Context, owner client.Object) (done bool, err error) {
	if err := s.validate(); err != nil {
		return false, err
	}
	orphan, err := s.confirmDeleted(ctx)
	if err != nil {
		return false, err
	}
	orphan = orphan || hasOrphanFinalizer(owner)

	found, conflict, err := s.eachChild(ctx, func(child client.Object) error {
		switch {
		case orphan || s.hasOtherOwners(child) || s.waitsForOwner(child):
			return s.release(ctx, child)
		case child.GetDeletionTimestamp() != nil:
			return nil
		default:
			return s.delete(ctx, child)
		}
	})
	if err == nil && found && !conflict {
		// A finalizer can hold a deleted child, so only a new look can tell.
		found, _, err = s.eachChild(ctx, func(client.Object) error { return nil })
	}
	return err == nil && !found, err
}

// confirmDeleted fails unless the owner is terminating or gone.
func (s childSweep) confirmDeleted(ctx context.Context) (orphan bool, err error) {
	name := s.link.owner.gvk.Kind + " " + indexKeyOf(s.owner.key)
	current := s.link.owner.newObject()
	switch err := s.live.Get(ctx, s.owner.key, current); {
	case isObjectGone(err, s.owner.key.Name):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("reading %s: %w", name, err)
	case current.GetUID() != s.owner.uid && s.owner.uid == "":
		return false, fmt.Errorf("refusing to clean up after %s: the object passed has no UID", name)
	case current.GetUID() != s.owner.uid:
		return false, nil // A successor has its name.
	case current.GetDeletionTimestamp() == nil:
		return false, fmt.Errorf("refusing to clean up after %s: it is not being deleted", name)
	default:
		return hasOrphanFinalizer(current), nil
	}
}

// isObjectGone tells "no such object" from "no such resource". The second is a
// 404 too, and comes for a live object whose version is no longer served.
func isObjectGone(err error, name string) bool {
	var status apierrors.APIStatus
	if !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) || !errors.As(err, &status) {
		return false
	}
	details := status.Status().Details
	return details != nil && details.Name == name
}

func (s childSweep) releaseAll(ctx context.Context) error {
	if err := s.validate(); err != nil {
		return err
	}
	for delay := 10 * time.Millisecond; delay < time.Second; delay *= 3 {
		_, conflict, err := s.eachChild(ctx, func(child client.Object) error { return s.release(ctx, child) })
		if err != nil || !conflict {
			return err
		}
		if !sleepFor(ctx, delay) {
			return ctx.Err()
		}
	}
	return fmt.Errorf("a %s changed each time it was to be released; call Release again", s.link.child.gvk.Kind)
}

// eachChild calls act on the owner's children, a page at a time. A child on
// which it fails does not hold up the others.
func (s childSweep) eachChild(ctx context.Context, act func(client.Object) error) (found, conflict bool, failure error) {
	for _, scope := range s.scopes() {
		for token, more := "", true; more; more = token != "" {
			page, next, err := s.listPage(ctx, scope, token)
			if err != nil {
				return found, conflict, err
			}
			token = next
			for _, child := range page {
				if ctx.Err() != nil {
					return found, conflict, ctx.Err()
				}
				if owned, err := s.owns(child); err != nil {
					return found, conflict, err
				} else if !owned {
					continue
				}
				found = true
				if err := client.IgnoreNotFound(act(child)); apierrors.IsConflict(err) {
					conflict = true
				} else if err != nil && failure == nil {
					failure = fmt.Errorf("%s %s: %w", s.link.child.gvk.Kind, indexKeyOf(client.ObjectKeyFromObject(child)), err)
				}
			}
		}
	}
	return found, conflict, failure
}

func (s childSweep) listPage(ctx context.Context, scope client.ListOption, token string) (page []client.Object, next string, err error) {
	const pageSize = 500
	page, next, err = listObjects[client.Object](ctx, s.live, s.link.child, scope, client.Limit(pageSize), client.Continue(token))
	switch {
	case next == "continue-not-supported":
		return nil, "", errCachedReader
	case len(page) == pageSize && token == "" && next == "":
		// The cached client of an older controller-runtime stops at the limit without saying so.
		return listObjects[client.Object](ctx, s.live, s.link.child, scope)
	default:
		return page, next, err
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

// scopes returns the lists that together hold every child. The API server
// cannot select on ownerReferences.
func (s childSweep) scopes() (scopes []client.ListOption) {
	if s.link.child.namespaced || !s.link.owner.namespaced {
		scopes = append(scopes, client.InNamespace(s.owner.key.Namespace))
	}
	switch label := ownerLabelKey(s.link.recordKey); {
	case s.link.recordKey == "":
		return scopes
	case s.owner.uid == "":
		return append(scopes, client.HasLabels{label})
	default:
		return append(scopes, client.MatchingLabels{label: string(s.owner.uid)})
	}
}

func (s childSweep) hasOtherOwners(child client.Object) bool {
	rest := child.DeepCopyObject().(client.Object)
	s.link.removeOwner(s.owner, rest)
	return len(rest.GetOwnerReferences()) > 0 || len(ownerRecordsOf(rest, s.link.child)) > 0
}

// waitsForOwner reports whether child cannot go before the owner does, whose
// finalizer would then wait for ever: it is the owner's Namespace, or the owner.
func (s childSweep) waitsForOwner(child client.Object) bool {
	if kind := s.link.child.gvk; kind.Group == "" && kind.Kind == "Namespace" && child.GetName() == s.owner.key.Namespace {
		return true
	}
	return s.link.isOwnerItself(s.owner, child)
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
