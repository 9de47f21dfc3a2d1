package support

//support:needs decision fieldtests lifecycle

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// Predicate decides which events of a T deserve a reconcile. It implements
// [predicate.Predicate], and passes objects of any other type. It is immutable
// and safe for concurrent use.
type Predicate[T client.Object] struct {
	rules     *predicateRules[T]
	where     []func(T) bool
	observers []func(Decision[T])
}

// predicateRules is a marker's arguments, as code.
type predicateRules[T client.Object] struct {
	kind                *objectKind
	only, when, becomes fieldTests[T]
	skip                []EventKind
	dropDeletes         bool

	ignoreFinalizers, ignoreOwnerReferences bool
	// sameRecord compares an owner that is recorded outside ownerReferences.
	sameRecord func(a, b client.Object) bool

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

// Create implements [predicate.Predicate].
func (p Predicate[T]) Create(e event.CreateEvent) bool {
	return p.passesUntyped(EventCreate, e.Object, e.Object)
}

// Update implements [predicate.Predicate].
func (p Predicate[T]) Update(e event.UpdateEvent) bool {
	return p.passesUntyped(updateKind(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew)
}

// Delete implements [predicate.Predicate].
func (p Predicate[T]) Delete(e event.DeleteEvent) bool {
	return p.passesUntyped(EventDelete, e.Object, e.Object)
}

// Generic implements [predicate.Predicate].
func (p Predicate[T]) Generic(e event.GenericEvent) bool {
	return p.passesUntyped(EventGeneric, e.Object, e.Object)
}

// Typed returns the same predicate for a typed source, such as source.Kind.
func (p Predicate[T]) Typed() predicate.TypedPredicate[T] {
	return predicate.TypedFuncs[T]{
		CreateFunc:  func(e event.TypedCreateEvent[T]) bool { return p.passes(EventCreate, e.Object, e.Object, false) },
		DeleteFunc:  func(e event.TypedDeleteEvent[T]) bool { return p.passes(EventDelete, e.Object, e.Object, false) },
		GenericFunc: func(e event.TypedGenericEvent[T]) bool { return p.passes(EventGeneric, e.Object, e.Object, false) },
		UpdateFunc: func(e event.TypedUpdateEvent[T]) bool {
			return p.passes(updateKind(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew, false)
		},
	}
}

// Changed reports whether a watched field differs. It applies no other rule.
func (p Predicate[T]) Changed(before, after T) bool {
	return p.compareFields(before, after, changeSet{}).changed
}

// Changes returns the watched paths that differ, sorted. It never returns a
// value. If one of the objects is nil, every path differs.
func (p Predicate[T]) Changes(before, after T) []string {
	changes := p.compareFields(before, after, changeSet{collect: true})
	return changes.sortedPaths()
}

// Where returns a copy that applies test as one more only= test. It is for
// values known at run time, such as a shard's name. The test is not asked
// about metadata-only objects.
func (p Predicate[T]) Where(test func(T) bool) Predicate[T] {
	if test != nil {
		p.where = append(slices.Clip(p.where), test)
	}
	return p
}

// Matches reports whether Reconcile should act on obj: only= holds, and when=
// holds or the object is terminating. Reconcile has to ask, because a predicate
// filters one watch, and any other watch can still queue the object.
func (p Predicate[T]) Matches(obj T) bool {
	if isNilObject(obj) {
		return false
	}
	return p.rules == nil || p.selects(obj, false) && (obj.GetDeletionTimestamp() != nil || p.rules.when.hold(obj, false))
}

// Observe returns a copy that also reports each decision to observer. The
// observer runs on the informer's goroutine, so it must not block.
func (p Predicate[T]) Observe(observer func(Decision[T])) Predicate[T] {
	if observer != nil {
		p.observers = append(slices.Clip(p.observers), observer)
	}
	return p
}

func (p Predicate[T]) selects(obj T, metadataOnly bool) bool {
	if !p.rules.only.hold(obj, metadataOnly) {
		return false
	}
	return metadataOnly || !slices.ContainsFunc(p.where, func(test func(T) bool) bool { return !test(obj) })
}

func (p Predicate[T]) compareFields(a, b T, changes changeSet) changeSet {
	switch noA, noB := isNilObject(a), isNilObject(b); {
	case p.rules == nil, noA && noB:
		return changes
	case noA:
		a, changes.everything = b, true
	case noB:
		b, changes.everything = a, true
	}
	return p.rules.compare(a, b, changes)
}

// typedPair returns an event's objects as Ts, if both are.
func (p Predicate[T]) typedPair(before, after client.Object) (a, b T, metadataOnly, ok bool) {
	if p.rules == nil {
		return a, b, false, false
	}
	a, partialA, okA := objectAs[T](p.rules.kind, before)
	b, partialB, okB := objectAs[T](p.rules.kind, after)
	return a, b, partialA || partialB, okA && okB
}

func (p Predicate[T]) passesUntyped(kind EventKind, before, after client.Object) bool {
	if a, b, metadataOnly, ok := p.typedPair(before, after); ok {
		return p.passes(kind, a, b, metadataOnly)
	}
	for _, observer := range p.observers {
		observer(Decision[T]{Event: kind, Passed: true, Reason: ReasonUnknownObject})
	}
	return true
}

func (p Predicate[T]) passes(kind EventKind, before, after T, metadataOnly bool) bool {
	if p.rules == nil {
		return true
	}
	passed, reason := p.decide(kind, before, after, metadataOnly)
	if len(p.observers) == 0 {
		return passed
	}

	decision := Decision[T]{Event: kind, Passed: passed, Reason: reason}
	if kind != EventCreate && kind != EventGeneric {
		decision.Old = before
	}
	if kind != EventDelete {
		decision.New = after
	}
	if kind == EventUpdate {
		decision.Paths = p.pathsOf(before, after, metadataOnly)
	}
	for _, observer := range p.observers {
		observer(decision)
	}
	return passed
}

// pathsOf lists what an update changed: watched paths and lifecycle metadata.
func (p Predicate[T]) pathsOf(before, after T, metadataOnly bool) []string {
	if isNilObject(before) || isNilObject(after) {
		return nil
	}
	changes := p.rules.compare(before, after, changeSet{collect: true, metadataOnly: metadataOnly})
	changes = checkLifecycle(before, after, p.rules.compareTargets(before, after, changes))
	if !changes.changed && p.rules.generationChanged(before, after, metadataOnly) {
		return []string{"metadata.generation"}
	}
	return changes.sortedPaths()
}

func (p Predicate[T]) untypedPathsOf(before, after client.Object) []string {
	if a, b, metadataOnly, ok := p.typedPair(before, after); ok {
		return p.pathsOf(a, b, metadataOnly)
	}
	return nil
}
