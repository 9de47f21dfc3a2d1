package support

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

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
		case orphan || s.hasOtherOwners(child):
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
	case apierrors.IsNotFound(err):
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
	const pageSize = 500
	for _, scope := range s.scopes() {
		for token, more := "", true; more; more = token != "" {
			page, next, err := listObjects[client.Object](ctx, s.live, s.link.child, scope, client.Limit(pageSize), client.Continue(token))
			if err != nil {
				return found, conflict, err
			}
			if token = next; token == "continue-not-supported" {
				return found, conflict, errors.New("the live reader is a cache, which may lack a new child; pass mgr.GetAPIReader()")
			}
			for _, child := range page {
				if ctx.Err() != nil {
					return found, conflict, ctx.Err()
				}
				if !s.link.owns(s.owner, child) {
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

// scopes returns the lists that together hold every child. The API server
// cannot select on ownerReferences.
func (s childSweep) scopes() (scopes []client.ListOption) {
	if s.link.child.namespaced || !s.link.owner.namespaced {
		scopes = append(scopes, client.InNamespace(s.owner.key.Namespace))
	}
	if s.link.recordKey != "" {
		scopes = append(scopes, client.MatchingLabels{ownerLabelKey(s.link.recordKey): string(s.owner.uid)})
	}
	return scopes
}

func (s childSweep) hasOtherOwners(child client.Object) bool {
	rest := child.DeepCopyObject().(client.Object)
	s.link.removeOwner(s.owner, rest)
	return len(rest.GetOwnerReferences()) > 0 || len(ownerRecordsOf(rest, s.link.child)) > 0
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
