// Package filter decides which events deserve a reconcile. It serves
// +kube:predicate, and the fields= and ignore= of every relation.
package filter

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Predicate decides which events of a T deserve a reconcile. It implements
// [predicate.Predicate], judges an Unstructured of T's kind as a T, and passes objects
// of any other kind. It is immutable and safe for concurrent use.
type Predicate[T client.Object] struct {
	rules     *Rules[T]
	where     []func(T) bool
	observers []func(Decision[T])
	// filter is asked about every event before the rules are. It may be nil.
	filter predicate.Predicate
	count  *func(Reason)
}

// Create implements [predicate.Predicate].
func (p Predicate[T]) Create(e event.CreateEvent) bool {
	passed, _ := p.judge(object.EventCreate, e.Object, e.Object, p.filter == nil || p.filter.Create(e))
	return passed
}

// Update implements [predicate.Predicate].
func (p Predicate[T]) Update(e event.UpdateEvent) bool {
	passed, _ := p.judgeUpdate(e)
	return passed
}

// Delete implements [predicate.Predicate].
func (p Predicate[T]) Delete(e event.DeleteEvent) bool {
	passed, _ := p.judge(object.EventDelete, e.Object, e.Object, p.filter == nil || p.filter.Delete(e))
	return passed
}

// Generic implements [predicate.Predicate].
func (p Predicate[T]) Generic(e event.GenericEvent) bool {
	passed, _ := p.judge(object.EventGeneric, e.Object, e.Object, p.filter == nil || p.filter.Generic(e))
	return passed
}

// Typed returns the same predicate for a typed source, such as source.Kind.
func (p Predicate[T]) Typed() predicate.TypedPredicate[T] {
	return predicate.TypedFuncs[T]{
		CreateFunc:  func(e event.TypedCreateEvent[T]) bool { return p.Create(event.CreateEvent{Object: e.Object}) },
		GenericFunc: func(e event.TypedGenericEvent[T]) bool { return p.Generic(event.GenericEvent{Object: e.Object}) },
		DeleteFunc: func(e event.TypedDeleteEvent[T]) bool {
			return p.Delete(event.DeleteEvent{Object: e.Object, DeleteStateUnknown: e.DeleteStateUnknown})
		},
		UpdateFunc: func(e event.TypedUpdateEvent[T]) bool {
			return p.Update(event.UpdateEvent{ObjectOld: e.ObjectOld, ObjectNew: e.ObjectNew})
		},
	}
}

// Changed reports whether a watched field differs. It applies no other rule.
func (p Predicate[T]) Changed(before, after T) bool {
	return p.compareFields(before, after, Changes{}).changed
}

// Changes returns the watched paths that differ, sorted. It never returns a
// value. If one of the objects is nil, every path differs. With
// everyUpdate=true nothing is compared, and the one path * always differs.
func (p Predicate[T]) Changes(before, after T) []string {
	changes := p.compareFields(before, after, Changes{collect: true})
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
// holds or the object is terminating. A generated controller asks this for you.
func (p Predicate[T]) Matches(obj T) bool {
	if object.IsNil(obj) {
		return false
	}
	return p.rules == nil || p.selects(obj, false) && (obj.GetDeletionTimestamp() != nil || p.rules.When.Hold(obj, false))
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
	if !p.rules.Only.Hold(obj, metadataOnly) {
		return false
	}
	return metadataOnly || !slices.ContainsFunc(p.where, func(test func(T) bool) bool { return !test(obj) })
}

func (p Predicate[T]) compareFields(a, b T, changes Changes) Changes {
	switch noA, noB := object.IsNil(a), object.IsNil(b); {
	case p.rules == nil, noA && noB:
		return changes
	case p.rules.EveryUpdate && p.rules.Fields == nil:
		changes.Check("*", false)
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
	a, partialA, okA := object.As[T](p.rules.Kind, before)
	if before == after {
		return a, a, partialA, okA
	}
	b, partialB, okB := object.As[T](p.rules.Kind, after)
	return a, b, partialA || partialB, okA && okB
}

func (p Predicate[T]) judgeUpdate(e event.UpdateEvent) (bool, Reason) {
	return p.judge(object.UpdateKind(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew, p.filter == nil || p.filter.Update(e))
}

// judge decides an event that the filter has let in, or not, and tells the observers.
func (p Predicate[T]) judge(kind object.EventKind, oldObj, newObj client.Object, letIn bool) (passed bool, reason Reason) {
	before, after, metadataOnly, known := p.typedPair(oldObj, newObj)
	switch {
	case !letIn:
		reason = ReasonNotSelected
	case !known:
		passed, reason = true, ReasonUnknownObject
	default:
		passed, reason = p.decide(kind, before, after, metadataOnly)
	}
	if p.count != nil && *p.count != nil {
		(*p.count)(reason)
	}
	if len(p.observers) == 0 {
		return passed, reason
	}

	decision := Decision[T]{Event: kind, Passed: passed, Reason: reason}
	if known && kind != object.EventCreate && kind != object.EventGeneric {
		decision.Old = before
	}
	if known && kind != object.EventDelete {
		decision.New = after
	}
	if known && kind == object.EventUpdate {
		decision.Paths = p.pathsOf(before, after, metadataOnly)
	}
	for _, observer := range p.observers {
		observer(decision)
	}
	return passed, reason
}

// pathsOf lists what an update changed: watched paths and lifecycle metadata.
func (p Predicate[T]) pathsOf(before, after T, metadataOnly bool) []string {
	if object.IsNil(before) || object.IsNil(after) {
		return nil
	}
	changes := p.rules.compare(before, after, Changes{collect: true, metadataOnly: metadataOnly})
	changes = checkLifecycle(before, after, p.rules.compareTargets(before, after, changes))
	if !changes.changed && p.rules.generationChanged(before, after, metadataOnly) {
		return []string{"metadata.generation"}
	}
	return changes.sortedPaths()
}

// Shadow returns a predicate that passes what either p or old passes, and
// reports each event on which the two differ. It is for trying p beside the
// predicate that it is to replace. A nil old passes everything. report runs on
// the informer's goroutine, so it must not block.
func (p Predicate[T]) Shadow(old predicate.Predicate, report func(d Decision[T], oldPassed bool)) predicate.Predicate {
	if old == nil {
		old = predicate.Funcs{}
	}
	return shadow[T]{p, old, report}
}

type shadow[T client.Object] struct {
	Predicate[T]
	old    predicate.Predicate
	report func(Decision[T], bool)
}

func (s shadow[T]) Create(e event.CreateEvent) bool {
	passed, _ := s.either(s.old.Create(e), func(p Predicate[T]) { p.Create(e) })
	return passed
}

func (s shadow[T]) Delete(e event.DeleteEvent) bool {
	passed, _ := s.either(s.old.Delete(e), func(p Predicate[T]) { p.Delete(e) })
	return passed
}

func (s shadow[T]) Generic(e event.GenericEvent) bool {
	passed, _ := s.either(s.old.Generic(e), func(p Predicate[T]) { p.Generic(e) })
	return passed
}

func (s shadow[T]) Update(e event.UpdateEvent) bool {
	passed, _ := s.judgeUpdate(e)
	return passed
}

func (s shadow[T]) judgeUpdate(e event.UpdateEvent) (bool, Reason) {
	return s.either(s.old.Update(e), func(p Predicate[T]) { p.Update(e) })
}

// either has ask put an event to the generated predicate, and weighs its decision against the old one's.
func (s shadow[T]) either(oldPassed bool, ask func(Predicate[T])) (bool, Reason) {
	var decision Decision[T]
	ask(s.Observe(func(d Decision[T]) { decision = d }))
	if decision.Passed != oldPassed && s.report != nil {
		s.report(decision, oldPassed)
	}
	return decision.Passed || oldPassed, decision.Reason
}
