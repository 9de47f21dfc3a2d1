// Package recorded writes the label and the annotation that name an owner where an ownerReference
// cannot. It serves crossNamespace=true and record=true on +kube:owns, and cluster-scoped children.
package recorded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Records implements owns.Records.
type Records struct{}

// Write implements owns.Records.
func (Records) Write(l *owns.Link, child client.Object, owner owns.OwnerID) error {
	identity := owns.IdentifyChild(child, l.Child)
	if identity.Name == "" && identity.GenerateName == "" {
		return errors.New("the child needs its name or generateName first")
	}
	text, err := json.Marshal(owns.Record{Namespace: owner.Key.Namespace, Name: owner.Key.Name, UID: owner.UID, Child: identity})
	if err != nil {
		return err
	}
	// The maps are replaced, because callers often share one with a selector or a template.
	child.SetLabels(labels.Merge(child.GetLabels(), labels.Set{owns.LabelKey(l.RecordKey): string(owner.UID)}))
	child.SetAnnotations(labels.Merge(child.GetAnnotations(), labels.Set{l.RecordKey: string(text)}))
	return nil
}

// Same implements owns.Records.
func (Records) Same(l *owns.Link, a, b client.Object) bool {
	label := owns.LabelKey(l.RecordKey)
	return a.GetAnnotations()[l.RecordKey] == b.GetAnnotations()[l.RecordKey] && a.GetLabels()[label] == b.GetLabels()[label]
}

// Selector implements owns.Records.
func (Records) Selector(l *owns.Link, owner owns.OwnerID) client.ListOption {
	if owner.UID == "" {
		return client.HasLabels{owns.LabelKey(l.RecordKey)}
	}
	return client.MatchingLabels{owns.LabelKey(l.RecordKey): string(owner.UID)}
}

// WarnOfHalves implements owns.Records.
func (Records) WarnOfHalves(l *owns.Link, router *relation.Router) {
	var warned atomic.Bool
	find := router.Find
	router.Find = func(ctx context.Context, child client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
		found, err := find(ctx, child, keys)
		if len(found) == len(keys) && !warned.Load() {
			if err := checkHalves(l, child); err != nil && !warned.Swap(true) {
				object.Log(ctx).Error(err,
					"A child has half of its owner record, so it wakes no owner and no List finds it; if a Transform of the cache strips the other half, keep that key",
					"kind", l.Child.GVK.Kind, "object", client.ObjectKeyFromObject(child))
			}
		}
		return found, err
	}
}

// checkHalves returns an error if child has the label of a record without
// its annotation, or an annotation that was written for it without its label.
func checkHalves(l *owns.Link, child client.Object) error {
	text, annotated := child.GetAnnotations()[l.RecordKey]
	_, labelled := child.GetLabels()[owns.LabelKey(l.RecordKey)]
	var record owns.Record
	switch {
	case labelled && !annotated:
		return errors.New("the annotation " + l.RecordKey + " is missing")
	case annotated && !labelled && json.Unmarshal([]byte(text), &record) == nil && record.Child.Is(child, l.Child):
		return errors.New("the label " + owns.LabelKey(l.RecordKey) + " is missing")
	default:
		return nil
	}
}

// HoldsOwner implements owns.Records.
func (Records) HoldsOwner(ctx context.Context, l *owns.Link, live, owners client.Reader, child client.Object, owner owns.OwnerID) (bool, error) {
	if kind := l.Child.GVK; kind.Group != "" || kind.Kind != "Namespace" || child.GetName() != owner.Key.Namespace {
		return false, nil
	}
	if owners == nil {
		return true, nil
	}
	// It is only a namesake if the owner is in another cluster. In this order, a deletion between the reads cannot pass for that.
	isHere, hereErr := has(ctx, live, l.Owner, owner)
	isThere, thereErr := has(ctx, owners, l.Owner, owner)
	if isHere || isThere && hereErr == nil {
		return isHere, nil
	}
	// An owner that is gone, or cannot be read, leaves only the Namespace itself to tell.
	isSame, err := has(ctx, owners, l.Child, owns.OwnerID{Key: types.NamespacedName{Name: child.GetName()}, UID: child.GetUID()})
	if err != nil {
		return false, fmt.Errorf("cannot tell whether it holds its owner: %w", errors.Join(hereErr, thereErr, err))
	}
	return isSame, nil
}

// has reports whether a reader's cluster has one object, and not only another of its name.
func has(ctx context.Context, reader client.Reader, kind *object.Kind, id owns.OwnerID) (bool, error) {
	found := kind.AsMetadata().New()
	err := reader.Get(ctx, id.Key, found)
	if apimeta.IsNoMatchError(err) {
		return false, nil
	}
	return err == nil && found.GetUID() == id.UID, client.IgnoreNotFound(err)
}
