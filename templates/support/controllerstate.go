package support

//support:needs audit causes controllersetup

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// controllerState is what a controller's watches, its reconciler and its clients share.
type controllerState struct {
	causes causeLog
	// hasClient says that Client or Reader was called.
	hasClient atomic.Bool

	// Each of these is nil until it is known.
	setup  atomic.Pointer[controllerSetup]
	scheme atomic.Pointer[k8sruntime.Scheme]
	queue  atomic.Pointer[requestQueue]
	audit  atomic.Pointer[auditor]
}

// starting returns what a source calls when it starts. wiring is nil for the controller's own.
func (s *controllerState) starting(wiring *relationWiring) func(requestQueue) error {
	return func(queue requestQueue) error {
		s.queue.Store(&queue)
		switch {
		case wiring == nil || wiring.subscriptions == nil:
			return nil
		case !slices.Contains(s.setup.Load().wirings, wiring):
			return errors.New("the controller was set up again, so this watch would lose every event; call only one of Complete, Builder and Sources, and only once")
		case !s.hasClient.Load():
			return errors.New("the controller cannot see what Reconcile reads, so every event would be lost; give Reconcile a client from the controller's Client or Reader")
		case !s.causes.wanted.Load():
			return errors.New("the controller cannot see which reconcile reads, so every event would be lost; wrap the reconciler in the controller's WithCauses")
		default:
			return nil
		}
	}
}

// explainer returns what a watch calls to note the events that it passes.
func (s *controllerState) explainer(router *eventRouter, filter eventFilter) eventExplainer {
	noteCause := s.causes.explainer(router.kind, filter.untypedPathsOf)
	return func(kind EventKind, before, after client.Object, keys []types.NamespacedName) {
		noteCause(kind, before, after, keys)
		if audit := s.audit.Load(); audit != nil && !isNilObject(after) {
			audit.passed(router, after, keys)
		}
	}
}

// reconcileScope is one reconcile, as the controller's clients find it in its context.
type reconcileScope struct {
	request types.NamespacedName
	setup   *controllerSetup
	// audit is nil if Audit is off.
	audit *auditedReconcile
}

// scopeIn returns the reconcile that ctx belongs to, or nil if nothing follows it.
func (s *controllerState) scopeIn(ctx context.Context) *reconcileScope {
	scope, _ := ctx.Value(s).(*reconcileScope)
	return scope
}

func (s *controllerState) reconcile(ctx context.Context, request reconcile.Request, reconciler reconcile.Reconciler) (result reconcile.Result, err error) {
	ctx = s.causes.moveInto(ctx, request.NamespacedName)
	setup, audit := s.setup.Load(), s.audit.Load()
	if setup == nil || audit == nil && !setup.subscribes {
		return reconciler.Reconcile(ctx, request)
	}

	scope := &reconcileScope{request: request.NamespacedName, setup: setup}
	succeeded := false // It stays so after a panic.
	for _, wiring := range setup.wirings {
		if wiring.subscriptions != nil {
			wiring.subscriptions.begin(scope.request)
			defer func() { wiring.subscriptions.finish(scope.request, succeeded) }()
		}
	}
	if audit != nil {
		scope.audit = audit.begin(scope)
		defer func() {
			if errors.Is(err, reconcile.TerminalError(nil)) {
				audit.finish(ctx, scope.audit, reconcile.Result{}, false)
			} else {
				audit.finish(ctx, scope.audit, result, !succeeded)
			}
		}()
	}
	result, err = reconciler.Reconcile(context.WithValue(ctx, s, scope), request)
	succeeded = err == nil
	return result, err
}
