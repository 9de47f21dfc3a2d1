// Package controller wires a kind's watches into one controller, and decides which
// requests reach its reconciler. It serves +kube:controller.
package controller

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Rules is what a kind's markers declare.
type Rules[T client.Object] struct {
	// Name is empty for controller-runtime's default, the kind in lower case.
	Name      string
	Kind      *object.Kind
	Primary   filter.Predicate[T]
	Relations []relation.Relation
	Indexes   []index.Definition
	Observers []Observer
}

// Observer follows what a controller's reconciles read or write.
type Observer interface {
	// Client and Reader wrap what Reconcile uses.
	Client(client.Client) client.Client
	Reader(client.Reader) client.Reader
	// SetUp is called when the watches have been made. None has started.
	SetUp(*Setup)
	// Reconcile runs next.
	Reconcile(ctx context.Context, request reconcile.Request, next reconcile.Reconciler) (reconcile.Result, error)
}

// Controller wires every watch and index that T's markers declare. One value
// serves one controller. It is safe for concurrent use. Call Named, Filter,
// Watch, Without and WithPredicate before Complete, Builder or Sources.
type Controller[T client.Object] struct {
	mu                  sync.Mutex
	rules               Rules[T]
	replacement, narrow predicate.Predicate

	causes causeLog
	setup  atomic.Pointer[Setup]
}

// New returns the controller that follows rules.
func New[T client.Object](rules Rules[T]) *Controller[T] {
	return &Controller[T]{rules: rules}
}

// Complete builds the controller and adds it to mgr.
func (c *Controller[T]) Complete(_ context.Context, mgr manager.Manager, reconciler reconcile.Reconciler) error {
	if mgr == nil || reconciler == nil {
		return errors.New("building a controller: the manager or the reconciler is nil")
	}
	s := c.setUp(mgr, mgr.GetCache())
	b, err := s.builder(mgr)
	if err != nil {
		return err
	}
	return b.Complete(s.guard.around(c.WithCauses(reconciler)))
}

// Builder returns a builder that has every watch, for adding options or further
// watches. Its WithEventFilter does not reach the relations; Filter does. No
// informer starts until mgr does, which then registers the indexes, on a standby replica too.
func (c *Controller[T]) Builder(_ context.Context, mgr manager.Manager) (*builder.Builder, error) {
	if mgr == nil {
		return nil, errors.New("building a controller: the manager is nil")
	}
	s := c.setUp(mgr, mgr.GetCache())
	return s.builder(wrappingManager{mgr, func(reconciler reconcile.Reconciler) reconcile.Reconciler {
		if !s.SeesReconciles() {
			reconciler = c.WithCauses(reconciler)
		}
		return s.guard.around(reconciler)
	}, &s.name})
}

// Sources returns the watch of every relation, for a builder of your own. Give
// that builder a reconciler from WithCauses. T's own watch and its
// +kube:index markers are not among the sources.
func (c *Controller[T]) Sources(informers cache.Cache) (sources []source.Source) {
	setup := c.setUp(nil, informers)
	sources = slices.Clone(setup.Extra)
	for _, s := range setup.Sources {
		sources = append(sources, s)
	}
	return sources
}

// WithCauses returns a reconciler in which Causes, Audit and +kube:reads work. Call it on
// the value that made the sources. Complete and Builder call it for you.
func (c *Controller[T]) WithCauses(reconciler reconcile.Reconciler) reconcile.Reconciler {
	if reconciler == nil {
		return nil
	}
	c.causes.wanted.Store(true)
	for _, observer := range c.rules.Observers {
		next := reconciler
		reconciler = reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			return observer.Reconcile(ctx, request, next)
		})
	}
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		return reconciler.Reconcile(c.causes.moveInto(ctx, request.NamespacedName), request)
	})
}

// Named sets the controller's name in logs and metrics, and returns c.
func (c *Controller[T]) Named(name string) *Controller[T] {
	return c.configure("Named", func() { c.rules.Name = name })
}

// WithPredicate replaces the predicate for T's own events, and returns c.
func (c *Controller[T]) WithPredicate(replacement predicate.Predicate) *Controller[T] {
	return c.configure("WithPredicate", func() { c.replacement = replacement })
}

// Filter adds a predicate to every watch, T's own too, and returns c. It sees objects of every watched kind, and deletions too.
func (c *Controller[T]) Filter(p predicate.Predicate) *Controller[T] {
	return c.configure("Filter", func() { c.narrow = filter.Both(c.narrow, p) })
}

// Watch adds relations, and returns c. Each replaces its marker's own. A marker, or a call of NewMapping,
// has one watch for each cache of In and namespace of InNamespace, which is the one that was passed last.
func (c *Controller[T]) Watch(relations ...relation.Relation) *Controller[T] {
	return c.configure("Watch", func() {
		for _, added := range relations {
			if at := slices.IndexFunc(c.rules.Relations, replacedBy(added)); at >= 0 {
				c.rules.Relations[at] = watched{added}
			} else if added != nil {
				c.rules.Relations = append(c.rules.Relations, watched{added})
			}
		}
	})
}

// Without takes relations away, with their informers and indexes, and returns c.
// One with In or InNamespace leaves those that Watch added for other caches and namespaces.
func (c *Controller[T]) Without(relations ...relation.Relation) *Controller[T] {
	return c.configure("Without", func() {
		for _, removed := range relations {
			c.rules.Relations = slices.DeleteFunc(c.rules.Relations, func(other relation.Relation) bool {
				return replacedBy(removed)(other) || relation.Same(removed, other) && relation.PlaceOf(removed) == relation.Place{}
			})
		}
	})
}

// watched is a relation that was given to Watch.
type watched struct{ relation.Relation }

func replacedBy(r relation.Relation) func(relation.Relation) bool {
	return func(other relation.Relation) bool {
		_, isWatched := other.(watched)
		return relation.Same(r, other) && (!isWatched || relation.PlaceOf(r) == relation.PlaceOf(other))
	}
}

// Client returns a client for Reconcile, through which Audit and +kube:reads see
// what it reads and writes. A controller that has neither returns inner.
func (c *Controller[T]) Client(inner client.Client) client.Client {
	for i := 0; i < len(c.rules.Observers) && inner != nil; i++ {
		inner = c.rules.Observers[i].Client(inner)
	}
	return inner
}

// Reader is Client for a reader, such as mgr.GetAPIReader().
func (c *Controller[T]) Reader(inner client.Reader) client.Reader {
	for i := 0; i < len(c.rules.Observers) && inner != nil; i++ {
		inner = c.rules.Observers[i].Reader(inner)
	}
	return inner
}

func (c *Controller[T]) configure(method string, change func()) *Controller[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.setup.Load() != nil {
		object.Log(context.Background()).Error(nil, method+" has no effect on watches that are set up already; call it before Complete, Builder or Sources")
	}
	change()
	return c
}

// SetupOf returns the watches that c made last, or nil.
func SetupOf[T client.Object](c *Controller[T]) *Setup {
	return c.setup.Load()
}

// setUp makes the watches of the controller as it is configured now. mgr is nil for Sources.
func (c *Controller[T]) setUp(mgr manager.Manager, informers cache.Cache) *Setup {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &Setup{Kind: c.rules.Kind, Manager: mgr, name: c.rules.Name, narrow: c.narrow, causes: &c.causes, Guarded: func(types.NamespacedName) {}}
	for _, each := range c.rules.Relations {
		s.add(relation.NewSource(each, informers))
	}
	if mgr != nil {
		s.addOwn(filter.Replace(c.rules.Primary, c.replacement), c.rules.Indexes)
	}
	for _, observer := range c.rules.Observers {
		observer.SetUp(s)
	}
	c.setup.Store(s)
	return s
}
