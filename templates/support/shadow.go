package support

//support:needs predicate

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// Shadow returns a predicate that passes what either p or old passes, and
// reports each event on which the two differ. It is for trying p beside the
// predicate that it is to replace. A nil old passes everything. report runs on
// the informer's goroutine, so it must not block.
func (p Predicate[T]) Shadow(old predicate.Predicate, report func(d Decision[T], oldPassed bool)) predicate.Predicate {
	if old == nil {
		old = predicate.Funcs{}
	}
	return shadowPredicate[T]{p, old, report}
}

type shadowPredicate[T client.Object] struct {
	Predicate[T]
	old    predicate.Predicate
	report func(Decision[T], bool)
}

func (s shadowPredicate[T]) Create(e event.CreateEvent) bool {
	passed, _ := s.either(s.old.Create(e), func(p Predicate[T]) { p.Create(e) })
	return passed
}

func (s shadowPredicate[T]) Delete(e event.DeleteEvent) bool {
	passed, _ := s.either(s.old.Delete(e), func(p Predicate[T]) { p.Delete(e) })
	return passed
}

func (s shadowPredicate[T]) Generic(e event.GenericEvent) bool {
	passed, _ := s.either(s.old.Generic(e), func(p Predicate[T]) { p.Generic(e) })
	return passed
}

func (s shadowPredicate[T]) Update(e event.UpdateEvent) bool {
	passed, _ := s.judgeUpdate(e)
	return passed
}

func (s shadowPredicate[T]) judgeUpdate(e event.UpdateEvent) (bool, Reason) {
	return s.either(s.old.Update(e), func(p Predicate[T]) { p.Update(e) })
}

// either has ask put an event to the generated predicate, and weighs its decision against the old one's.
func (s shadowPredicate[T]) either(oldPassed bool, ask func(Predicate[T])) (bool, Reason) {
	var decision Decision[T]
	ask(s.Observe(func(d Decision[T]) { decision = d }))
	if decision.Passed != oldPassed && s.report != nil {
		s.report(decision, oldPassed)
	}
	return decision.Passed || oldPassed, decision.Reason
}
