package support

//support:needs fieldtests listing mapping referenceget refignored

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Reference connects each R with the Ts that it names. It is immutable and safe for concurrent use.
type Reference[R, T client.Object] struct {
	rules     referenceRules[R, T]
	predicate Predicate[T]
	delay     time.Duration
}

// referenceRules is the arguments of a reference's markers, as code.
type referenceRules[R, T client.Object] struct {
	// name is that of the generated function.
	name         string
	referrer     *objectKind
	optional     bool
	index        string
	metadataOnly bool
	// names returns the references as they are written, empty ones too. It is nil if all are conditional.
	names       func(R) []types.NamespacedName
	conditional []conditionalNames[R]
	target      predicateRules[T]
}

// conditionalNames is the references of a marker with when=.
type conditionalNames[R client.Object] struct {
	when  fieldTests[R]
	names func(R) []types.NamespacedName
}

func newReference[R, T client.Object](rules referenceRules[R, T]) Reference[R, T] {
	return Reference[R, T]{rules: rules, predicate: newPredicate(rules.target)}
}

// Targets returns the distinct objects that referrer names, sorted.
func (r Reference[R, T]) Targets(referrer R) []types.NamespacedName {
	return r.targetsOf(referrer, false)
}

func (r Reference[R, T]) targetsOf(referrer R, metadataOnly bool) (targets []types.NamespacedName) {
	if isNilObject(referrer) {
		return nil
	}
	var names []types.NamespacedName
	if r.rules.names != nil {
		names = r.rules.names(referrer)
	}
	for _, part := range r.rules.conditional {
		if part.when.hold(referrer, metadataOnly) {
			names = append(names, part.names(referrer)...)
		}
	}
	for _, target := range names {
		if !r.rules.target.kind.namespaced {
			target.Namespace = ""
		} else if target.Namespace = cmp.Or(target.Namespace, referrer.GetNamespace()); target.Namespace == "" && !r.rules.referrer.namespaced {
			continue
		}
		if strings.Contains(target.Name, "/") {
			logIgnoredName(r.rules.name, referrer, target.Name)
		} else if target.Name != "" {
			targets = append(targets, target)
		}
	}
	slices.SortFunc(targets, compareKeys)
	return slices.Compact(targets)
}

// Referrers returns the objects that name target, sorted by namespace and name.
// The reader must be backed by a cache that has the index.
func (r Reference[R, T]) Referrers(ctx context.Context, reader client.Reader, target types.NamespacedName) ([]R, error) {
	return r.referrers(ctx, reader, target)
}

// Handler returns a handler for the events of Ts that enqueues their referrers.
// It can only log a failed read, which Source retries.
func (r Reference[R, T]) Handler(reader client.Reader) handler.EventHandler {
	return newRoutingHandler[client.Object](r.toReferrers(reader))
}

// TypedHandler is Handler for a typed source.
func (r Reference[R, T]) TypedHandler(reader client.Reader) handler.TypedEventHandler[T, reconcile.Request] {
	return newRoutingHandler[T](r.toReferrers(reader))
}

// TargetHandler returns a handler for the events of Rs that enqueues what they
// name, and what they named before. It is for a controller of Ts.
func (r Reference[R, T]) TargetHandler() handler.EventHandler {
	return newRoutingHandler[client.Object](r.toTargets())
}

// TypedTargetHandler is TargetHandler for a typed source.
func (r Reference[R, T]) TypedTargetHandler() handler.TypedEventHandler[R, reconcile.Request] {
	return newRoutingHandler[R](r.toTargets())
}

// MapFunc returns a function from a T to its referrers, for a handler of your own. It can only log a failed read.
func (r Reference[R, T]) MapFunc(reader client.Reader) handler.MapFunc {
	return r.toReferrers(reader).mapFunc()
}

// ToTargets returns TargetHandler as a relation, for a controller of Ts. It has
// no Filter or After of r's, which are about the events of Ts.
func (r Reference[R, T]) ToTargets() Mapping[R] {
	referrer, target := r.rules.referrer, r.rules.target.kind
	return Mapping[R]{id: relationID{function: r.rules.name + ".ToTargets"}, base: func(client.Reader) *relationWiring {
		return &relationWiring{
			description: target.gvk.Kind + " is named by " + referrer.gvk.Kind,
			subject:     target,
			stated:      []*objectKind{target, referrer},
			watches:     []*kindWatch{{object: referrer.newObject(), router: r.toTargets()}},
		}
	}}
}

// Filter returns a copy whose predicate also asks filter about each event of a T, deletions too.
func (r Reference[R, T]) Filter(filter predicate.Predicate) Reference[R, T] {
	r.predicate = r.predicate.withFilter(filter)
	return r
}

// After returns a copy that enqueues the referrers after a delay.
func (r Reference[R, T]) After(delay time.Duration) Reference[R, T] {
	r.delay = delay
	return r
}

// Predicate returns the predicate for the events of Ts.
func (r Reference[R, T]) Predicate() Predicate[T] {
	return r.predicate
}

// Source returns the complete watch for a controller of Rs: index, handler and predicate.
func (r Reference[R, T]) Source(informers cache.Cache) source.SyncingSource {
	return newRelationSource(r, informers)
}

// IndexName returns the name of the index on Rs, which changes whenever its definition does.
func (r Reference[R, T]) IndexName() string {
	return r.rules.index
}

// IndexFunc returns the function of the index on Rs, as a fake client's WithIndex takes it.
func (r Reference[R, T]) IndexFunc() client.IndexerFunc {
	return func(obj client.Object) (keys []string) {
		for _, target := range r.untypedTargets(obj) {
			keys = append(keys, indexKeyOf(target))
		}
		return keys
	}
}

// Register adds the index to a cache. It may be called more than once.
func (r Reference[R, T]) Register(ctx context.Context, indexer client.FieldIndexer) error {
	return r.definition().register(ctx, indexer)
}

func (r Reference[R, T]) definition() indexDefinition {
	return indexDefinition{r.rules.referrer, r.rules.index, r.IndexFunc()}
}

func (r Reference[R, T]) untypedTargets(obj client.Object) []types.NamespacedName {
	referrer, metadataOnly, _ := objectAs[R](r.rules.referrer, obj)
	return r.targetsOf(referrer, metadataOnly)
}

func (r Reference[R, T]) referrers(ctx context.Context, reader client.Reader, target types.NamespacedName, opts ...client.ListOption) ([]R, error) {
	if !r.rules.target.kind.namespaced {
		target.Namespace = ""
	}
	return listIndexed[R](ctx, reader, r.rules.referrer, r.rules.index, indexKeyOf(target), opts...)
}

func (r Reference[R, T]) toReferrers(reader client.Reader) *eventRouter {
	return &eventRouter{
		kind:  r.rules.target.kind,
		delay: r.delay,
		find: func(ctx context.Context, target client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			if len(keys) > 0 {
				return keys, nil // An update's old object has the same name, and was looked up.
			}
			referrers, err := r.referrers(ctx, reader, client.ObjectKeyFromObject(target), client.UnsafeDisableDeepCopy)
			for _, referrer := range referrers {
				keys = append(keys, client.ObjectKeyFromObject(referrer))
			}
			return keys, err
		},
	}
}

func (r Reference[R, T]) toTargets() *eventRouter {
	return &eventRouter{
		kind: r.rules.referrer,
		find: func(_ context.Context, referrer client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			keys = append(keys, r.untypedTargets(referrer)...)
			slices.SortFunc(keys, compareKeys)
			return slices.Compact(keys), nil
		},
	}
}

func (r Reference[R, T]) identity() relationID {
	return relationID{function: r.rules.name}
}

func (r Reference[R, T]) wire(reader client.Reader) *relationWiring {
	referrer, target := r.rules.referrer, r.rules.target.kind
	watched := target.newObject()
	if r.rules.metadataOnly {
		watched = target.newMetadata()
	}
	return &relationWiring{
		description: referrer.gvk.Kind + " refers to " + target.gvk.Kind,
		subject:     referrer,
		stated:      []*objectKind{referrer, target},
		optional:    r.rules.optional,
		indexes:     []indexDefinition{r.definition()},
		reads:       []client.Object{referrer.newObject()},
		watches:     []*kindWatch{{object: watched, router: r.toReferrers(reader), filter: r.predicate}},
		targets:     r.untypedTargets,
		redirected: func(before, after client.Object) bool {
			return !slices.Equal(r.untypedTargets(before), r.untypedTargets(after))
		},
	}
}
