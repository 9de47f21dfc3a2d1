package filter

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Rules is a marker's arguments, as code.
type Rules[T client.Object] struct {
	// Marker is the marker's text, from which Audit makes one that watches more.
	Marker string

	Kind                *object.Kind
	Only, When, Becomes object.Tests[T]
	Skip                []object.EventKind
	// PassDeletion finds the events that pass whatever When, Becomes, Skip and Fields say. Only
	// an object that fails Only loses them, and with DropDeletes the Delete event is dropped.
	PassDeletion func(kind object.EventKind, before, after client.Object) bool
	DropDeletes  bool

	IgnoreFinalizers, IgnoreOwnerReferences bool
	// SameRecord compares an owner that is recorded outside ownerReferences.
	SameRecord func(a, b client.Object) bool
	// Relinked reports whether an update changes whom the object wakes. No other rule drops such an update.
	Relinked func(a, b client.Object) bool

	// EveryUpdate counts each update as a change, whatever Fields finds.
	EveryUpdate bool
	// Generation counts a new metadata.generation as a change.
	Generation bool
	// StatusChanged is set with Generation if a status write may raise the
	// generation too. Such a write must not wake the controller that made it.
	StatusChanged func(a, b T) bool
	// References lists the references that Fields may not cover. It is a change when one names other objects.
	References []NamedTargets[T]

	// Fields compares the watched fields. It is nil if only Becomes is watched.
	Fields func(a, b T, changes Changes) Changes
	// IfStale compares what the API types gained after generation.
	IfStale *Guard[T]
}

// NamedTargets is where a T names other objects, and a function that returns them.
type NamedTargets[T client.Object] struct {
	Path    string
	Targets func(T) []types.NamespacedName
}

// New returns the predicate that follows rules.
func New[T client.Object](rules Rules[T]) Predicate[T] {
	if rules.IfStale != nil && !rules.IfStale.isStale() {
		rules.IfStale = nil
	}
	if rules.PassDeletion == nil {
		rules.PassDeletion = object.IsDeletion
	}
	return Predicate[T]{rules: &rules}
}

func (r *Rules[T]) compare(a, b T, changes Changes) Changes {
	if r.Fields != nil {
		changes = r.Fields(a, b, changes)
	}
	if r.IfStale != nil {
		changes = r.IfStale.compare(a, b, changes)
	}
	return changes
}

// changed reports whether an update counts as a change.
func (r *Rules[T]) changed(a, b T, metadataOnly bool) bool {
	return r.EveryUpdate || r.generationChanged(a, b, metadataOnly) ||
		r.compareTargets(a, b, r.compare(a, b, Changes{metadataOnly: metadataOnly})).changed
}

func (r *Rules[T]) compareTargets(a, b T, changes Changes) Changes {
	for _, reference := range r.References {
		changes.Check(reference.Path, slices.Equal(reference.Targets(a), reference.Targets(b)))
	}
	return changes
}

// generationChanged reports whether the generation alone makes an update count.
func (r *Rules[T]) generationChanged(a, b T, metadataOnly bool) bool {
	before, after := a.GetGeneration(), b.GetGeneration()
	switch {
	case before == after:
		return false
	case before > 0 && after > 0 && after != before+1:
		// The watch missed a state, so equal fields do not prove that nothing happened.
		return r.Fields != nil || r.Becomes.Hold(b, metadataOnly)
	default:
		return r.Generation && (r.StatusChanged == nil || !r.StatusChanged(a, b))
	}
}

func (r *Rules[T]) lifecycleChanged(a, b client.Object) bool {
	return !r.IgnoreFinalizers && !object.SameFinalizers(a, b) ||
		!r.IgnoreOwnerReferences && !sameOwnerReferences(a, b) ||
		r.SameRecord != nil && !r.SameRecord(a, b)
}

func sameOwnerReferences(a, b client.Object) bool {
	return slices.EqualFunc(a.GetOwnerReferences(), b.GetOwnerReferences(), func(a, b metav1.OwnerReference) bool {
		return a.UID == b.UID && a.Name == b.Name && a.Kind == b.Kind && a.APIVersion == b.APIVersion &&
			ptr.Equal(a.Controller, b.Controller) && ptr.Equal(a.BlockOwnerDeletion, b.BlockOwnerDeletion)
	})
}

// checkLifecycle compares the metadata that says whether an object lives, and for whom.
func checkLifecycle(a, b client.Object, changes Changes) Changes {
	changes.Check("metadata.deletionTimestamp", a.GetDeletionTimestamp().Equal(b.GetDeletionTimestamp()))
	changes.Check("metadata.finalizers", object.SameFinalizers(a, b))
	changes.Check("metadata.ownerReferences", sameOwnerReferences(a, b))
	changes.Check("metadata.uid", a.GetUID() == b.GetUID())
	return changes
}
