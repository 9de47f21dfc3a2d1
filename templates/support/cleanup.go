package support

//support:needs backoff cachereads childscan keys ownerlink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var errCachedReader = errors.New("the live reader answers from a cache, which may lack a new child or a live owner; pass mgr.GetAPIReader()")

// childSweep deletes or releases one owner's children. It trusts no cache:
// every object is read live, and every write holds only if the object is still
// the one that was read.
type childSweep struct {
	link   *ownerLink
	owner  ownerID
	live   client.Reader
	writer client.Writer
	// optional says that there are no children if the API server lacks their kind.
	optional bool
}

func (s childSweep) validate(ctx context.Context) error {
	if s.live == nil || s.writer == nil {
		return errors.New("the live reader or the writer is nil")
	}
	if s.owner.key.Name == "" || s.link.owner.namespaced && s.owner.key.Namespace == "" {
		return fmt.Errorf("the %s needs its name and namespace", s.link.owner.gvk.Kind)
	}
	if _, isCache := s.live.(cache.Informers); isCache || readsFromCache(ctx, s.live, s.link.child, s.owner.key.Namespace) {
		return errCachedReader
	}
	return nil
}

func (s childSweep) cleanup(ctx context.Context, owner client.Object) (done bool, err error) {
	if err := s.validate(ctx); err != nil {
		return false, err
	}
	orphan, err := s.confirmDeleted(ctx)
	if err != nil {
		return false, err
	}
	orphan = orphan || hasOrphanFinalizer(owner)

	var deleted []childScope
	held := false
	scan, err := s.eachChild(ctx, s.scopes(), func(child client.Object) error {
		if orphan || s.hasOtherOwners(child) || s.waitsForOwner(child) {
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
	scan, err = s.eachChild(ctx, scopes, func(client.Object) error { return nil })
	return err == nil && !scan.found, err
}

// confirmDeleted fails unless the owner is terminating or gone.
func (s childSweep) confirmDeleted(ctx context.Context) (orphan bool, err error) {
	name := s.link.owner.gvk.Kind + " " + indexKeyOf(s.owner.key)
	current := s.link.owner.newObject()
	err = s.live.Get(ctx, s.owner.key, current)
	switch missing := notFoundDetails(err); {
	case missing != nil && missing.Name == s.owner.key.Name:
	case err != nil:
		return false, fmt.Errorf("reading %s: %w", name, err)
	case current.GetUID() != s.owner.uid && s.owner.uid == "":
		return false, fmt.Errorf("refusing to clean up after %s: the object passed has no UID", name)
	case current.GetUID() != s.owner.uid: // A successor has its name.
	case current.GetDeletionTimestamp() == nil:
		return false, fmt.Errorf("refusing to clean up after %s: it is not being deleted", name)
	default:
		return hasOrphanFinalizer(current), nil
	}
	// A cache also lacks an owner that is new, or that has left its selector.
	if readsFromCache(ctx, s.live, s.link.owner, s.owner.key.Namespace) {
		return false, fmt.Errorf("refusing to clean up after %s: %w", name, errCachedReader)
	}
	return false, nil
}

func (s childSweep) releaseAll(ctx context.Context) error {
	if err := s.validate(ctx); err != nil {
		return err
	}
	for delay := 10 * time.Millisecond; delay < time.Second; delay *= 3 {
		scan, err := s.eachChild(ctx, s.scopes(), func(child client.Object) error { return s.release(ctx, child) })
		if err != nil || !scan.conflict {
			return err
		}
		if !sleepFor(ctx, delay) {
			return ctx.Err()
		}
	}
	return fmt.Errorf("a %s changed each time it was to be released; call Release again", s.link.child.gvk.Kind)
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
