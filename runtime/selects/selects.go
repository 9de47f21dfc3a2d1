// Package selects connects an object with those that its label selectors match. It serves +kube:selects.
package selects

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
	"github.com/predicategen/predicate-gen/runtime/split"
	"github.com/predicategen/predicate-gen/runtime/whole"
)

// Selection connects each R with the Ts whose labels it selects. Its predicate
// passes every change of labels. It is immutable and safe for concurrent use.
type Selection[R, T client.Object] struct {
	relation.Indexed[T]
	rules *Rules[R, T]
}

// Rules is the arguments of a selection's markers, as code.
type Rules[R, T client.Object] struct {
	// Name is that of the generated function.
	Name           string
	Referrer       *object.Kind
	Optional       bool
	Index          string
	CrossNamespace bool
	MetadataOnly   bool
	Parts          []Part[R]
	Target         filter.Rules[T]
}

// New returns the relation that follows rules.
func New[R, T client.Object](rules Rules[R, T]) Selection[R, T] {
	rules.Index += index.PerCopy
	rules.Target.Relinked = func(a, b client.Object) bool { return !sameLabels(a, b) }
	if compare := rules.Target.Fields; compare != nil {
		// This makes the labels show in Changes and Causes.
		rules.Target.Fields = func(a, b T, changes filter.Changes) filter.Changes {
			changes.Check("metadata.labels", sameLabels(a, b))
			return compare(a, b, changes)
		}
	}
	base := relation.NewBase(relation.ID{Function: rules.Name, Kind: rules.Referrer}, rules.Target, rules.wire)
	return Selection[R, T]{relation.Indexed[T]{Base: base}, &rules}
}

// Selects reports whether any selector of referrer matches target.
func (s Selection[R, T]) Selects(referrer R, target T) bool {
	return !object.IsNil(target) && s.rules.selects(referrer, target)
}

// List returns the objects that referrer selects, sorted by namespace and name. It needs no index.
// The objects are whole with metadataOnly=true too, and no older than the watch's last event.
// With In as well, reader supplies them, and must be for that cache's cluster.
func (s Selection[R, T]) List(ctx context.Context, reader client.Reader, referrer R) (targets []T, _ error) {
	if in := relation.ReaderOf(s.Base, nil); in != nil && s.rules.MetadataOnly {
		reader = split.Reader(in, reader)
	} else {
		reader = relation.ReaderOf(s.Base, reader)
	}
	if reader == nil {
		return nil, fmt.Errorf("listing %s: the reader is nil", s.rules.Target.Kind.GVK.Kind)
	}
	for _, written := range s.rules.selectorsOf(referrer) {
		selector, namespace := parse(s.rules.Name, referrer, written), s.rules.scopeOf(referrer)
		if selector == nil {
			continue
		}
		found, err := relation.Read[T](ctx, s.rules.target(), reader, namespace, func(form *object.Kind) ([]client.Object, error) {
			return index.ListObjects[client.Object](ctx, reader, form, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
		})
		if err != nil {
			return nil, err
		}
		targets = append(targets, found...)
	}
	return sortedDistinct(targets), nil
}

// Referrers returns the objects that select target, sorted by namespace and name.
// The reader must be backed by a cache that has the index.
func (s Selection[R, T]) Referrers(ctx context.Context, reader client.Reader, target T) ([]R, error) {
	if object.IsNil(target) {
		return nil, nil
	}
	referrers, err := s.rules.referrers(ctx, reader, target)
	if err != nil {
		return nil, err
	}
	for i, referrer := range referrers {
		referrers[i] = referrer.DeepCopyObject().(client.Object)
	}
	return object.AllAs[R](s.rules.Referrer, referrers)
}

// Filter returns a copy whose predicate also asks p about each event of a T, deletions too.
func (s Selection[R, T]) Filter(p predicate.Predicate) Selection[R, T] {
	s.Base = s.Base.Filter(p)
	return s
}

// After returns a copy that enqueues the Rs after a delay.
func (s Selection[R, T]) After(delay time.Duration) Selection[R, T] {
	s.Base = s.Base.After(delay)
	return s
}

// In returns a copy that watches and lists the Ts in another cache than the manager's.
func (s Selection[R, T]) In(informers cache.Cache) Selection[R, T] {
	s.Base = s.Base.In(informers)
	return s
}

func sameLabels(a, b client.Object) bool {
	return maps.Equal(a.GetLabels(), b.GetLabels())
}

func sortedDistinct[T client.Object](objects []T) []T {
	object.Sort(objects)
	return slices.CompactFunc(objects, func(a, b T) bool { return client.ObjectKeyFromObject(a) == client.ObjectKeyFromObject(b) })
}

func (r *Rules[R, T]) target() relation.Target {
	return relation.Target{Kind: r.Target.Kind, Optional: r.Optional, MetadataOnly: r.MetadataOnly, ReadWhole: whole.Read}
}

func (r *Rules[R, T]) definition() index.Definition {
	return index.Definition{Kind: r.Referrer, Name: r.Index, Partial: true, Keys: func(obj client.Object) (keys []string) {
		for _, written := range r.selectorsOf(obj) {
			if parse(r.Name, obj, written) != nil {
				keys = appendKeys(keys, r.Index, written)
			}
		}
		return object.Distinct(keys)
	}}
}

// selectorsOf returns the selectors of an R whose when= holds, invalid ones too.
func (r *Rules[R, T]) selectorsOf(obj client.Object) (selectors []metav1.LabelSelector) {
	referrer, _, _ := object.As[R](r.Referrer, obj)
	if object.IsNil(referrer) {
		return nil
	}
	for _, part := range r.Parts {
		switch {
		case !part.When.Hold(referrer, false):
		case part.All:
			selectors = append(selectors, metav1.LabelSelector{})
		default:
			selectors = append(selectors, part.Selectors(referrer)...)
		}
	}
	return selectors
}

// scopeOf returns the namespace in which an object of either kind finds those of the other, or "" for all.
func (r *Rules[R, T]) scopeOf(obj client.Object) string {
	if r.CrossNamespace || !r.Referrer.Namespaced || !r.Target.Kind.Namespaced {
		return ""
	}
	return obj.GetNamespace()
}

func (r *Rules[R, T]) selects(referrer, target client.Object) bool {
	if object.IsNil(referrer) || r.scopeOf(referrer) != r.scopeOf(target) {
		return false
	}
	return slices.ContainsFunc(r.selectorsOf(referrer), func(written metav1.LabelSelector) bool {
		selector := parse(r.Name, referrer, written)
		return selector != nil && selector.Matches(labels.Set(target.GetLabels()))
	})
}

// referrers returns the cache's own objects. If a read fails, it returns those that it has found.
func (r *Rules[R, T]) referrers(ctx context.Context, reader client.Reader, target client.Object) (found []client.Object, err error) {
	definition := r.definition()
	eachKeyFor(r.Index, target.GetLabels(), func(key string) {
		if err == nil {
			var candidates []client.Object
			candidates, err = index.List[client.Object](ctx, reader, definition, key, client.InNamespace(r.scopeOf(target)), client.UnsafeDisableDeepCopy)
			found = append(found, candidates...)
		}
	})
	if index.IsOutsideCache(err) {
		return nil, nil // The cache holds Ts in this namespace, and no Rs.
	}
	return slices.DeleteFunc(sortedDistinct(found), func(referrer client.Object) bool { return !r.selects(referrer, target) }), err
}

func (r *Rules[R, T]) wire(reader client.Reader, _ cache.Cache, p filter.Predicate[T]) *relation.Wiring {
	router := &relation.Router{
		Kind: r.Target.Kind,
		Same: sameLabels,
		Find: func(ctx context.Context, target client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			referrers, err := r.referrers(ctx, reader, target)
			return object.AppendKeys(keys, referrers), err
		},
		StateOf: func(target client.Object) string { return labels.Set(target.GetLabels()).String() },
	}
	return &relation.Wiring{
		Description: r.Referrer.GVK.Kind + " selects " + r.Target.Kind.GVK.Kind,
		Subject:     r.Referrer,
		Stated:      []*object.Kind{r.Referrer, r.Target.Kind},
		Optional:    r.Optional,
		Indexes:     []index.Definition{r.definition()},
		Reads:       []client.Object{r.Referrer.New()},
		Watches:     []*relation.Watch{{Object: r.target().Watched().New(), Router: router, Gate: filter.GateOf(p), InMetadata: true}},
		Redirected: func(before, after client.Object) bool {
			return !sameSelectors(r.selectorsOf(before), r.selectorsOf(after))
		},
	}
}
