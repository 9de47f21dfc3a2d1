package support

//support:needs audit controllerclient controllersetup newmapping

import (
	"context"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Controller wires every watch and index that T's markers declare. One value
// serves one controller. It is safe for concurrent use. Call Named, Filter,
// Watch, Without and WithPredicate before Complete, Builder or Sources.
type Controller[T client.Object] struct {
	// name is empty for controller-runtime's default, the kind in lower case.
	name      string
	primary   Predicate[T]
	relations []Relation
	indexes   []cacheIndex

	mu                  sync.Mutex
	replacement, filter predicate.Predicate
	state               controllerState
}

// cacheIndex is an Index.
type cacheIndex interface {
	definition() indexDefinition
}

// Complete builds the controller and adds it to mgr. It is Builder and WithCauses in one call.
func (c *Controller[T]) Complete(ctx context.Context, mgr manager.Manager, reconciler reconcile.Reconciler) error {
	controller, err := c.Builder(ctx, mgr)
	if err != nil {
		return err
	}
	return controller.Complete(c.WithCauses(reconciler))
}

// Builder returns a builder that has every watch, for adding options or further
// watches. Its WithEventFilter does not reach the relations; Filter does. No
// informer starts until mgr does, which then registers the indexes, on a standby replica too.
func (c *Controller[T]) Builder(_ context.Context, mgr manager.Manager) (*builder.Builder, error) {
	return c.setup().builder(mgr)
}

// Sources returns the watch of every relation, for a builder of your own. Give
// that builder a reconciler from WithCauses. T's own watch and its
// +kube:index markers are not among the sources.
func (c *Controller[T]) Sources(informers cache.Cache) (sources []source.Source) {
	for _, relation := range c.setup().sources(informers) {
		sources = append(sources, relation)
	}
	return sources
}

// WithCauses returns a reconciler in which Causes, Audit and +kube:reads work.
// Call it on the value that made the builder or the sources.
func (c *Controller[T]) WithCauses(reconciler reconcile.Reconciler) reconcile.Reconciler {
	if reconciler == nil {
		return nil
	}
	c.state.causes.wanted.Store(true)
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		return c.state.reconcile(ctx, request, reconciler)
	})
}

// Named sets the controller's name in logs and metrics, and returns c.
func (c *Controller[T]) Named(name string) *Controller[T] {
	return c.configure("Named", func() { c.name = name })
}

// WithPredicate replaces the predicate for T's own events, and returns c.
func (c *Controller[T]) WithPredicate(replacement predicate.Predicate) *Controller[T] {
	return c.configure("WithPredicate", func() { c.replacement = replacement })
}

// Filter adds a predicate to every watch, T's own too, and returns c. It sees objects of every watched kind, and deletions too.
func (c *Controller[T]) Filter(filter predicate.Predicate) *Controller[T] {
	return c.configure("Filter", func() { c.filter = bothFilters(c.filter, filter) })
}

// Watch adds relations, and returns c. Each replaces the one from the same marker, or from the same call of NewMapping.
func (c *Controller[T]) Watch(relations ...Relation) *Controller[T] {
	return c.configure("Watch", func() {
		for _, relation := range relations {
			if at := c.indexOf(relation); at >= 0 {
				c.relations[at] = relation
			} else if relation != nil {
				c.relations = append(c.relations, relation)
			}
		}
	})
}

// Without takes relations away, with their informers and indexes, and returns c.
func (c *Controller[T]) Without(relations ...Relation) *Controller[T] {
	return c.configure("Without", func() {
		for _, relation := range relations {
			if at := c.indexOf(relation); at >= 0 {
				c.relations = slices.Delete(c.relations, at, at+1)
			}
		}
	})
}

// Audit looks for what the markers would lose, and returns c. Updates that would
// be dropped as unchanged then lead to a reconcile too. A finding is such a
// reconcile that had an effect, or a read that no watch covers. Audit sees only
// what Reconcile does through Client and Reader.
//
// report is called on the reconcile's goroutine. If it is nil, each distinct finding is logged once.
func (c *Controller[T]) Audit(report func(AuditFinding)) *Controller[T] {
	c.state.audit.Store(newAuditor(&c.state, report))
	return c
}

// AuditSummary ranks the paths of dropped updates by how often they mattered, and ends with the markers to write.
func (c *Controller[T]) AuditSummary() string {
	if audit := c.state.audit.Load(); audit != nil {
		return audit.summary()
	}
	return "Audit is off.\n"
}

// Client returns a client for Reconcile, through which Audit and +kube:reads see
// what it reads and writes. Its calls must take Reconcile's context.
func (c *Controller[T]) Client(inner client.Client) client.Client {
	return c.state.wrapClient(inner)
}

// Reader is Client for a reader, such as mgr.GetAPIReader().
func (c *Controller[T]) Reader(inner client.Reader) client.Reader {
	return c.state.wrapReader(inner)
}

func (c *Controller[T]) indexOf(relation Relation) int {
	return slices.IndexFunc(c.relations, func(other Relation) bool { return relation != nil && other.identity() == relation.identity() })
}

func (c *Controller[T]) configure(method string, change func()) *Controller[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state.setup.Load() != nil {
		logf.Log.WithName("predicate-gen").Error(nil, method+" has no effect on watches that are set up already; call it before Complete, Builder or Sources")
	}
	change()
	return c
}

// setup returns the controller as it is configured now.
func (c *Controller[T]) setup() *controllerSetup {
	c.mu.Lock()
	defer c.mu.Unlock()
	setup := &controllerSetup{state: &c.state, name: c.name, kind: c.primary.rules.kind, primary: c.primary, filter: c.filter, relations: slices.Clone(c.relations)}
	// A type that embeds one of ours is an eventFilter too, whose judgeUpdate would skip its own Update.
	switch c.replacement.(type) {
	case nil:
	case Predicate[T], *Predicate[T], shadowPredicate[T]:
		setup.primary = c.replacement.(eventFilter)
	default:
		setup.primary = plainFilter{c.replacement, c.primary.untypedPathsOf}
	}
	for _, index := range c.indexes {
		setup.indexes = append(setup.indexes, index.definition())
	}
	return setup
}
