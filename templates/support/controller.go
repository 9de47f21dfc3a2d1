package support

//support:needs causes predicate source

import (
	"context"
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Controller wires every watch and index that T's markers declare. One value
// serves one controller. It is safe for concurrent use.
type Controller[T client.Object] struct {
	// name is empty for controller-runtime's default, the kind in lower case.
	name      string
	primary   Predicate[T]
	relations []watchedRelation
	indexes   []cacheIndex

	causes      causeLog
	mu          sync.Mutex
	replacement predicate.Predicate
}

// cacheIndex is an Index, an Ownership or a Reference.
type cacheIndex interface {
	Register(context.Context, client.FieldIndexer) error
}

// watchedRelation is an Ownership or a Reference.
type watchedRelation interface {
	cacheIndex
	newSource(cache.Cache) *relationSource
}

// Complete builds the controller and adds it to mgr. The reconciler can call Causes.
func (c *Controller[T]) Complete(ctx context.Context, mgr manager.Manager, reconciler reconcile.Reconciler) error {
	controller, err := c.Builder(ctx, mgr)
	if err != nil {
		return err
	}
	return controller.Complete(c.WithCauses(reconciler))
}

// Builder registers the indexes and returns a builder that has every watch, for
// adding options or further watches. Its WithEventFilter does not reach the
// watches of +kube:owns and +kube:ref.
func (c *Controller[T]) Builder(ctx context.Context, mgr manager.Manager) (*builder.Builder, error) {
	if mgr == nil {
		return nil, errors.New("building a controller: the manager is nil")
	}
	for _, index := range c.indexes {
		if err := index.Register(ctx, mgr.GetFieldIndexer()); err != nil {
			return nil, err
		}
	}
	controller := builder.ControllerManagedBy(mgr).Named(c.name).For(c.primary.rules.kind.newObject(), builder.WithPredicates(c.explainedPrimary()))
	for _, relation := range c.relations {
		if err := relation.Register(ctx, mgr.GetFieldIndexer()); err != nil {
			return nil, err
		}
		watches := relation.newSource(mgr.GetCache())
		for _, watch := range watches.watches {
			watch.router.explain = c.causes.explainer(watch.router.kind, watch.paths)
		}
		controller = controller.WatchesRawSource(watches)
	}
	return controller, nil
}

// WithPredicate replaces the predicate for T's own events, and returns c. Call
// it before Builder or Complete.
func (c *Controller[T]) WithPredicate(replacement predicate.Predicate) *Controller[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replacement = replacement
	return c
}

// WithCauses returns a reconciler in which Causes works. Call it on the value that made the builder.
func (c *Controller[T]) WithCauses(reconciler reconcile.Reconciler) reconcile.Reconciler {
	if reconciler == nil {
		return nil
	}
	c.causes.wanted.Store(true)
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		return reconciler.Reconcile(c.causes.moveInto(ctx, request.NamespacedName), request)
	})
}

// explainedPrimary returns the predicate for T's own events. It also notes what
// it passes, because the builder allows no handler of ours there.
func (c *Controller[T]) explainedPrimary() predicate.Predicate {
	c.mu.Lock()
	defer c.mu.Unlock()
	var filter predicate.Predicate = c.primary
	paths := c.primary.untypedPathsOf
	if c.replacement != nil {
		filter = c.replacement
	}
	if generated, ok := filter.(Predicate[T]); ok {
		paths = generated.untypedPathsOf
	}
	explain := c.causes.explainer(c.primary.rules.kind, paths)
	noted := func(passed bool, kind EventKind, before, after client.Object) bool {
		if passed && !isNilObject(after) {
			explain(kind, before, after, []types.NamespacedName{client.ObjectKeyFromObject(after)})
		}
		return passed
	}
	return predicate.Funcs{
		CreateFunc:  func(e event.CreateEvent) bool { return noted(filter.Create(e), EventCreate, e.Object, e.Object) },
		DeleteFunc:  func(e event.DeleteEvent) bool { return noted(filter.Delete(e), EventDelete, e.Object, e.Object) },
		GenericFunc: func(e event.GenericEvent) bool { return noted(filter.Generic(e), EventGeneric, e.Object, e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool {
			return noted(filter.Update(e), updateKind(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew)
		},
	}
}
