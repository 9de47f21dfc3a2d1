// Package audit finds the events that a controller needs and its markers would lose.
// It serves +kube:controller:audit=true.
package audit

import (
	"context"
	"errors"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/controller"
	"github.com/predicategen/predicate-gen/runtime/observe"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Controller is the controller of a marker with audit=true. It has every method of a plain one.
type Controller[T client.Object] struct {
	*controller.Controller[T]
	observer *observer
}

// NewController returns the controller that follows rules. Audit is off until it is called.
func NewController[T client.Object](rules controller.Rules[T]) *Controller[T] {
	o := &observer{}
	rules.Observers = append(rules.Observers, o)
	return &Controller[T]{controller.New(rules), o}
}

// Audit looks for what the markers would lose, and returns c. Updates that would
// be dropped as unchanged then lead to a reconcile too. A finding is such a
// reconcile that had an effect, or a read that no watch covers. Audit sees only
// what Reconcile does through Client and Reader.
//
// report is called on the reconcile's goroutine. If it is nil, each distinct finding is logged once.
func (c *Controller[T]) Audit(report func(Finding)) *Controller[T] {
	c.observer.audit.Store(newAuditor(c.observer, report))
	return c
}

// AuditSummary ranks the paths of dropped updates by how often they mattered, and ends with the markers to write.
func (c *Controller[T]) AuditSummary() string {
	if a := c.observer.audit.Load(); a != nil {
		return a.summary()
	}
	return "Audit is off.\n"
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

// observer shows a controller's events, reconciles and calls to its auditor, once it has one.
type observer struct {
	types observe.Types
	// hasClient says that Client or Reader was called.
	hasClient atomic.Bool
	setup     atomic.Pointer[controller.Setup]
	audit     atomic.Pointer[auditor]
}

// reconcileScope is one reconcile, as the controller's clients find it in its context.
type reconcileScope struct {
	request types.NamespacedName
	setup   *controller.Setup
	types   *observe.Types
	audit   *auditedReconcile
}

// scopeKey keeps the scopes of different controllers apart.
type scopeKey struct {
	types *observe.Types
}

// scopeIn returns the reconcile that ctx belongs to, or nil if Audit does not follow it.
func (o *observer) scopeIn(ctx context.Context) *reconcileScope {
	scope, _ := ctx.Value(scopeKey{&o.types}).(*reconcileScope)
	return scope
}

func (o *observer) Client(inner client.Client) client.Client {
	o.hasClient.Store(true)
	o.types.Learn(inner.Scheme())
	observed := &observedClient{observe.Client(inner, observedReader{o, inner}), o}
	return observe.WithApply(observed, inner, observed.observeApply(""))
}

func (o *observer) Reader(inner client.Reader) client.Reader {
	o.hasClient.Store(true)
	return observe.Reader(inner, observedReader{o, inner})
}

func (o *observer) SetUp(setup *controller.Setup) {
	if setup.Manager != nil {
		o.types.Learn(setup.Manager.GetScheme())
	}
	setup.Passed = func(watch *relation.Watch, obj client.Object, keys []types.NamespacedName) {
		if a := o.audit.Load(); a != nil {
			a.passed(watch.Router, obj, keys)
		}
	}
	setup.Dropped = func(watch *relation.Watch, before, after client.Object) bool {
		a := o.audit.Load()
		return a != nil && a.dropped(watch.Router, watch.Gate.Marker, before, after)
	}
	o.setup.Store(setup)
}

func (o *observer) enqueue(key types.NamespacedName) bool {
	setup := o.setup.Load()
	return setup != nil && setup.Enqueue(key)
}

func (o *observer) Reconcile(ctx context.Context, request reconcile.Request, next reconcile.Reconciler) (result reconcile.Result, err error) {
	setup, a := o.setup.Load(), o.audit.Load()
	if setup == nil || a == nil {
		return next.Reconcile(ctx, request)
	}
	scope := &reconcileScope{request: request.NamespacedName, setup: setup, types: &o.types}
	scope.audit = a.begin(scope)
	succeeded := false // It stays so after a panic.
	defer func() {
		if errors.Is(err, reconcile.TerminalError(nil)) {
			a.finish(ctx, scope.audit, reconcile.Result{}, false)
		} else {
			a.finish(ctx, scope.audit, result, !succeeded)
		}
	}()
	result, err = next.Reconcile(context.WithValue(ctx, scopeKey{&o.types}, scope), request)
	succeeded = err == nil
	return result, err
}
