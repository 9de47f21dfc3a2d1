package support

//support:needs cachereads listing selectorindex selectors source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Selection connects each R with the Ts whose labels it selects. It is immutable and safe for concurrent use.
type Selection[R, T client.Object] struct {
	rules     selectionRules[R, T]
	predicate Predicate[T]
	delay     time.Duration
}

// selectionRules is the arguments of a selection's markers, as code.
type selectionRules[R, T client.Object] struct {
	// name is that of the generated function.
	name           string
	referrer       *objectKind
	optional       bool
	index          string
	crossNamespace bool
	metadataOnly   bool
	parts          []selectorPart[R]
	target         predicateRules[T]
}

func newSelection[R, T client.Object](rules selectionRules[R, T]) Selection[R, T] {
	rules.target.relinked = func(a, b client.Object) bool { return !maps.Equal(a.GetLabels(), b.GetLabels()) }
	if fields := rules.target.fields; fields != nil {
		// This makes the labels show in Changes and Causes.
		rules.target.fields = func(a, b T, changes changeSet) changeSet {
			changes.check("metadata.labels", maps.Equal(a.GetLabels(), b.GetLabels()))
			return fields(a, b, changes)
		}
	}
	return Selection[R, T]{rules: rules, predicate: newPredicate(rules.target)}
}

// Selects reports whether any selector of referrer matches target.
func (s Selection[R, T]) Selects(referrer R, target T) bool {
	return !isNilObject(target) && s.selects(referrer, target)
}

// List returns the objects that referrer selects, sorted by namespace and name. It needs no index.
func (s Selection[R, T]) List(ctx context.Context, reader client.Reader, referrer R) (targets []T, _ error) {
	if reader == nil {
		return nil, fmt.Errorf("listing %s: the reader is nil", s.rules.target.kind.gvk.Kind)
	}
	for _, written := range s.selectorsOf(referrer) {
		selector := parseSelector(s.rules.name, referrer, written)
		if selector == nil {
			continue
		}
		found, err := listObjects[T](ctx, reader, s.rules.target.kind, client.InNamespace(s.scopeOf(referrer)), client.MatchingLabelsSelector{Selector: selector})
		if err != nil && (!s.rules.optional || !apimeta.IsNoMatchError(err)) {
			return nil, err
		}
		targets = append(targets, found...)
	}
	return sortedDistinct(targets), nil
}

// Referrers returns the objects that select target, sorted by namespace and name.
// The reader must be backed by a cache that has the index.
func (s Selection[R, T]) Referrers(ctx context.Context, reader client.Reader, target T) ([]R, error) {
	if isNilObject(target) {
		return nil, nil
	}
	referrers, err := s.referrers(ctx, reader, target)
	if err != nil {
		return nil, err
	}
	for i, referrer := range referrers {
		referrers[i] = referrer.DeepCopyObject().(R)
	}
	return referrers, nil
}

// Handler returns a handler for the events of Ts that enqueues the Rs that select their
// old or their new labels. It can only log a failed read, which Source retries.
func (s Selection[R, T]) Handler(reader client.Reader) handler.EventHandler {
	return newRoutingHandler[client.Object](s.router(reader))
}

// TypedHandler is Handler for a typed source.
func (s Selection[R, T]) TypedHandler(reader client.Reader) handler.TypedEventHandler[T, reconcile.Request] {
	return newRoutingHandler[T](s.router(reader))
}

// MapFunc returns a function from a T to the Rs that select it, for a handler of your own. It can only log a failed read.
func (s Selection[R, T]) MapFunc(reader client.Reader) handler.MapFunc {
	return s.router(reader).mapFunc()
}

// Filter returns a copy whose predicate also asks filter about each event of a T, deletions too.
func (s Selection[R, T]) Filter(filter predicate.Predicate) Selection[R, T] {
	s.predicate = s.predicate.withFilter(filter)
	return s
}

// After returns a copy that enqueues the Rs after a delay.
func (s Selection[R, T]) After(delay time.Duration) Selection[R, T] {
	s.delay = delay
	return s
}

// Predicate returns the predicate for the events of Ts. It passes every change of labels.
func (s Selection[R, T]) Predicate() Predicate[T] {
	return s.predicate
}

// Source returns the complete watch for a controller of Rs: index, handler and predicate.
func (s Selection[R, T]) Source(informers cache.Cache) source.SyncingSource {
	return newRelationSource(s, informers)
}

// IndexName returns the name of the index on Rs, which changes whenever its definition does.
func (s Selection[R, T]) IndexName() string {
	return s.rules.index
}

// IndexFunc returns the function of the index on Rs, as a fake client's WithIndex takes it.
func (s Selection[R, T]) IndexFunc() client.IndexerFunc {
	return func(obj client.Object) (keys []string) {
		for _, written := range s.selectorsOf(obj) {
			if parseSelector(s.rules.name, obj, written) != nil {
				keys = appendSelectorKeys(keys, written)
			}
		}
		return withoutRepeats(keys)
	}
}

// Register adds the index to a cache. It may be called more than once.
func (s Selection[R, T]) Register(ctx context.Context, indexer client.FieldIndexer) error {
	return s.definition().register(ctx, indexer)
}

func (s Selection[R, T]) definition() indexDefinition {
	return indexDefinition{s.rules.referrer, s.rules.index, s.IndexFunc()}
}

// selectorsOf returns the selectors of an R whose when= holds, invalid ones too.
func (s Selection[R, T]) selectorsOf(obj client.Object) (selectors []metav1.LabelSelector) {
	referrer, _, _ := objectAs[R](s.rules.referrer, obj)
	if isNilObject(referrer) {
		return nil
	}
	for _, part := range s.rules.parts {
		switch {
		case !part.when.hold(referrer, false):
		case part.all:
			selectors = append(selectors, metav1.LabelSelector{})
		default:
			selectors = append(selectors, part.selectors(referrer)...)
		}
	}
	return selectors
}

// scopeOf returns the namespace in which an object of either kind finds those of the other, or "" for all.
func (s Selection[R, T]) scopeOf(obj client.Object) string {
	if s.rules.crossNamespace || !s.rules.referrer.namespaced || !s.rules.target.kind.namespaced {
		return ""
	}
	return obj.GetNamespace()
}

func (s Selection[R, T]) selects(referrer R, target client.Object) bool {
	if isNilObject(referrer) || s.scopeOf(referrer) != s.scopeOf(target) {
		return false
	}
	return slices.ContainsFunc(s.selectorsOf(referrer), func(written metav1.LabelSelector) bool {
		selector := parseSelector(s.rules.name, referrer, written)
		return selector != nil && selector.Matches(k8slabels.Set(target.GetLabels()))
	})
}

// referrers returns the cache's own objects. If a read fails, it returns those that it has found.
func (s Selection[R, T]) referrers(ctx context.Context, reader client.Reader, target client.Object) (found []R, err error) {
	under := func(key string, limit client.Limit) (candidates []R) {
		if err == nil {
			candidates, err = listIndexed[R](ctx, reader, s.rules.referrer, s.rules.index, key, client.InNamespace(s.scopeOf(target)), limit, client.UnsafeDisableDeepCopy)
		}
		return candidates
	}
	for _, key := range selectorKeysFor(target.GetLabels(), func(key string) bool { return len(under(key, 1)) > 0 }) {
		found = append(found, under(key, 0)...)
	}
	if isOutsideCache(err) {
		return nil, nil // The cache holds Ts in this namespace, and no Rs.
	}
	return slices.DeleteFunc(sortedDistinct(found), func(referrer R) bool { return !s.selects(referrer, target) }), err
}

func sortedDistinct[T client.Object](objects []T) []T {
	sortObjects(objects)
	return slices.CompactFunc(objects, func(a, b T) bool { return client.ObjectKeyFromObject(a) == client.ObjectKeyFromObject(b) })
}

func (s Selection[R, T]) router(reader client.Reader) *eventRouter {
	return &eventRouter{
		kind:  s.rules.target.kind,
		delay: s.delay,
		find: func(ctx context.Context, target client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			referrers, err := s.referrers(ctx, reader, target)
			for _, referrer := range referrers {
				keys = append(keys, client.ObjectKeyFromObject(referrer))
			}
			return keys, err
		},
		stateOf: func(target client.Object) string { return k8slabels.Set(target.GetLabels()).String() },
	}
}

func (s Selection[R, T]) identity() relationID {
	return relationID{function: s.rules.name}
}

func (s Selection[R, T]) wire(reader client.Reader) *relationWiring {
	referrer, target := s.rules.referrer, s.rules.target.kind
	watched := target.newObject()
	if s.rules.metadataOnly {
		watched = target.newMetadata()
	}
	return &relationWiring{
		description: referrer.gvk.Kind + " selects " + target.gvk.Kind,
		subject:     referrer,
		stated:      []*objectKind{referrer, target},
		optional:    s.rules.optional,
		indexes:     []indexDefinition{s.definition()},
		reads:       []client.Object{referrer.newObject()},
		watches:     []*kindWatch{{object: watched, router: s.router(reader), filter: s.predicate}},
		redirected: func(before, after client.Object) bool {
			return !sameSelectors(s.selectorsOf(before), s.selectorsOf(after))
		},
	}
}
