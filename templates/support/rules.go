package support

//support:needs predicate

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// predicateRules is a marker's arguments, as code.
type predicateRules[T client.Object] struct {
	// marker is the marker's text, from which Audit makes one that watches more.
	marker string

	kind                *objectKind
	only, when, becomes fieldTests[T]
	skip                []EventKind
	dropDeletes         bool

	ignoreFinalizers, ignoreOwnerReferences bool
	// sameRecord compares an owner that is recorded outside ownerReferences.
	sameRecord func(a, b client.Object) bool
	// relinked reports whether an update changes whom the object wakes. No other rule drops such an update.
	relinked func(a, b client.Object) bool

	// everyUpdate counts each update as a change, whatever fields finds.
	everyUpdate bool
	// generation counts a new metadata.generation as a change.
	generation bool
	// statusChanged is set with generation if a status write may raise the
	// generation too. Such a write must not wake the controller that made it.
	statusChanged func(a, b T) bool
	// references lists the references that fields may not cover. It is a change when one names other objects.
	references []namedTargets[T]

	// fields compares the watched fields. It is nil if only becomes is watched.
	fields func(a, b T, changes changeSet) changeSet
	// ifStale compares what the API types gained after generation.
	ifStale interface {
		isStale() bool
		compare(a, b T, changes changeSet) changeSet
	}
}

// namedTargets is where a T names other objects, and a function that returns them.
type namedTargets[T client.Object] struct {
	path    string
	targets func(T) []types.NamespacedName
}

func newPredicate[T client.Object](rules predicateRules[T]) Predicate[T] {
	if rules.ifStale != nil && !rules.ifStale.isStale() {
		rules.ifStale = nil
	}
	return Predicate[T]{rules: &rules}
}

func (r *predicateRules[T]) compare(a, b T, changes changeSet) changeSet {
	if r.fields != nil {
		changes = r.fields(a, b, changes)
	}
	if r.ifStale != nil {
		changes = r.ifStale.compare(a, b, changes)
	}
	return changes
}

// changed reports whether an update counts as a change.
func (r *predicateRules[T]) changed(a, b T, metadataOnly bool) bool {
	return r.everyUpdate || r.generationChanged(a, b, metadataOnly) ||
		r.compareTargets(a, b, r.compare(a, b, changeSet{metadataOnly: metadataOnly})).changed
}

func (r *predicateRules[T]) compareTargets(a, b T, changes changeSet) changeSet {
	for _, reference := range r.references {
		changes.check(reference.path, slices.Equal(reference.targets(a), reference.targets(b)))
	}
	return changes
}

// generationChanged reports whether the generation alone makes an update count.
func (r *predicateRules[T]) generationChanged(a, b T, metadataOnly bool) bool {
	before, after := a.GetGeneration(), b.GetGeneration()
	switch {
	case before == after:
		return false
	case before > 0 && after > 0 && after != before+1:
		// The watch missed a state, so equal fields do not prove that nothing happened.
		return r.fields != nil || r.becomes.hold(b, metadataOnly)
	default:
		return r.generation && (r.statusChanged == nil || !r.statusChanged(a, b))
	}
}

func (r *predicateRules[T]) lifecycleChanged(a, b client.Object) bool {
	return !r.ignoreFinalizers && !sameFinalizers(a, b) ||
		!r.ignoreOwnerReferences && !sameOwnerReferences(a, b) ||
		r.sameRecord != nil && !r.sameRecord(a, b)
}
