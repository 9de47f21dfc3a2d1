package audit

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/controller"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Controller is the controller of a marker with audit=true. It has every method of a plain one.
type Controller[T client.Object] struct {
	*controller.Controller[T]
	auditor *Auditor
}

// NewController returns the controller that follows rules. Audit is off until it is called.
func NewController[T client.Object](rules controller.Rules[T]) *Controller[T] {
	a := newAuditor()
	a.markers = &markers{Auditor: a, kind: rules.Kind, elsewhere: elsewhere{isNear: map[*relation.Source]bool{}}}
	rules.Observers = append(rules.Observers, a.markers)
	return &Controller[T]{controller.New(rules), a}
}

// Audit turns the controller's Auditor on, and returns c. report gets each lost event, and each read that no marker covers.
// If it is nil, each distinct finding is logged once. Audit sees what Reconcile does through Client and Reader.
func (c *Controller[T]) Audit(report func(Finding)) *Controller[T] {
	c.auditor.turnOn(report)
	return c
}

// AuditIn is Audit for a controller that is set up with Sources, and so knows no manager. Call it before mgr starts.
func (c *Controller[T]) AuditIn(mgr manager.Manager, report func(Finding)) *Controller[T] {
	c.auditor.use(mgr)
	return c.Audit(report)
}

// AuditSummary is the Summary of the controller's Auditor.
func (c *Controller[T]) AuditSummary() string {
	return c.auditor.Summary()
}

// Auditor returns the controller's, for its Accept, Patience, Probe and States. It is wired already.
func (c *Controller[T]) Auditor() *Auditor {
	return c.auditor
}

// Named is that of a plain controller.
func (c *Controller[T]) Named(name string) *Controller[T] {
	c.Controller.Named(name)
	return c
}

// WithPredicate is that of a plain controller.
func (c *Controller[T]) WithPredicate(replacement predicate.Predicate) *Controller[T] {
	c.Controller.WithPredicate(replacement)
	return c
}

// Filter is that of a plain controller.
func (c *Controller[T]) Filter(p predicate.Predicate) *Controller[T] {
	c.Controller.Filter(p)
	return c
}

// Watch is that of a plain controller.
func (c *Controller[T]) Watch(relations ...relation.Relation) *Controller[T] {
	c.Controller.Watch(relations...)
	return c
}

// Without is that of a plain controller.
func (c *Controller[T]) Without(relations ...relation.Relation) *Controller[T] {
	c.Controller.Without(relations...)
	return c
}
