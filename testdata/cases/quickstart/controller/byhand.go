package controller

import (
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "example.com/cases/quickstart/api/v1"
)

// SpecChanged is the hand-written predicate that the README opens with.
func SpecChanged() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.(*v1.Widget).Spec != e.ObjectNew.(*v1.Widget).Spec
	}}
}
