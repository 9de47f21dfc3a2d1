package cacheplan

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/whole"
)

// source returns the kind in the form whose informer says what exists.
func (t *tiers) source() *object.Kind {
	if t.isWidening.Load() {
		t.mu.Lock()
		defer t.mu.Unlock()
	}
	if t.isWhole.Load() {
		return t.kind.Kind
	}
	return t.partial
}

// Get implements client.Reader.
func (t *tiers) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	f, held := formOf(obj), t.source().New()
	if f == typedForm && formOf(held) == typedForm {
		return t.holder().Get(ctx, key, obj, opts...)
	}
	if err := t.holder().Get(ctx, key, held); apierrors.IsNotFound(err) && key.Name == index.ImpossibleName {
		return whole.MarkCurrent(notFound(t.kind.GVK, key.Name))
	} else if err != nil {
		return err
	}
	if err := t.checkStripped(ctx, held); err != nil {
		return err
	}
	switch found, err := t.inForm(ctx, f, []client.Object{unpack(held)}, nil); {
	case err != nil:
		return err
	case found[0] == nil:
		return notFound(t.kind.GVK, key.Name)
	default:
		return assign(obj, copyOf(found[0], t.kind.GVK))
	}
}

// List implements client.Reader.
func (t *tiers) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	f, source, options := formOf(list), t.source(), *(&client.ListOptions{}).ApplyOptions(opts)
	isWhole := source == t.kind.Kind
	query := client.ListOptions{
		Namespace: options.Namespace, LabelSelector: options.LabelSelector, Limit: options.Limit, Continue: options.Continue, UnsafeDisableDeepCopy: ptr.To(true),
	}
	terms, err := t.termsOf(ctx, f, options.FieldSelector, isWhole)
	if err != nil {
		return err
	}
	if f == typedForm && isWhole {
		return t.holder().List(ctx, list, opts...)
	}
	query.FieldSelector = options.FieldSelector
	if !isWhole && t.relabels.Load() {
		query.LabelSelector, query.Limit = nil, 0
	}
	// Some of what the limit let through may be gone, or match no more.
	for ; ; query.Limit *= 2 {
		held, next, err := t.listHeld(ctx, source, query, terms)
		if err != nil {
			return err
		}
		for i := range held {
			held[i] = unpack(held[i])
		}
		found, err := t.inForm(ctx, f, held, &query)
		if err != nil {
			return err
		}
		if items := t.itemsOf(found, options, terms); query.Limit <= 0 || int64(len(held)) < query.Limit || int64(len(items)) == options.Limit {
			list.SetContinue(next)
			return apimeta.SetList(list, items)
		}
	}
}

// itemsOf returns the items of a List. A body may be newer than its metadata, or transformed, so it is tested again.
func (t *tiers) itemsOf(found []client.Object, options client.ListOptions, terms []term) []runtime.Object {
	items := make([]runtime.Object, 0, len(found))
	for _, obj := range found {
		switch {
		case obj == nil, options.Limit > 0 && int64(len(items)) == options.Limit:
		case !matches(options.LabelSelector, obj):
		case slices.ContainsFunc(terms, func(term term) bool { return !slices.Contains(term.keys(obj), term.key) }):
		case ptr.Deref(options.UnsafeDisableDeepCopy, false):
			items = append(items, obj)
		default:
			items = append(items, copyOf(obj, t.kind.GVK))
		}
	}
	return items
}

// listHeld returns the shared, and perhaps packed, objects that one of main's informers has for a query, and the list's continue token.
// terms takes the place of the query's field selector.
func (t *tiers) listHeld(ctx context.Context, source *object.Kind, query client.ListOptions, terms []term) (held []client.Object, next string, _ error) {
	list, err := formOf(source.Object).newList(t.cache.live.Scheme(), source.GVK)
	if err != nil {
		return nil, "", err
	}
	selector, limit := query.LabelSelector, query.Limit
	query.FieldSelector = nil
	for _, term := range terms {
		if source == t.partial {
			term.key = bucketOf(term.key)
		}
		query.FieldSelector = bothFieldSelectors(query.FieldSelector, fields.OneTermEqualSelector(term.name, term.key))
	}
	if source == t.partial && (selector != nil || terms != nil) { // The informer sees neither packed labels nor exact keys.
		query.LabelSelector, query.Limit = nil, 0
	}
	if err := t.holder().List(ctx, list, &query); err != nil {
		return nil, "", err
	}
	err = apimeta.EachListItem(list, func(item runtime.Object) error {
		obj := item.(client.Object)
		lacks := func(term term) bool { return !slices.Contains(term.held(obj), term.key) }
		if (limit <= 0 || int64(len(held)) < limit) && matches(selector, obj) && !slices.ContainsFunc(terms, lacks) {
			held = append(held, obj)
		}
		return t.checkStripped(ctx, obj)
	})
	return held, list.GetContinue(), err
}

// term is one requirement of a field selector, with the index that answers it.
type term struct {
	*fieldIndex
	name, key string
}

// termsOf finds the indexes for a selector, which may be nil. It fails where a cache would.
func (t *tiers) termsOf(ctx context.Context, f form, selector fields.Selector, isWhole bool) (terms []term, _ error) {
	if selector == nil {
		return nil, nil
	}
	requirements := selector.Requirements()
	if len(requirements) == 0 || slices.ContainsFunc(requirements, func(r fields.Requirement) bool { return r.Operator == selection.NotEquals }) {
		return nil, errors.New("non-exact field matches are not supported by the cache")
	}
	for _, requirement := range requirements {
		name := indexName(f, requirement.Field)
		found, exists := t.indexes.Load(name)
		if !exists {
			// A kind that cannot be read at all, such as one without its CRD, says so first.
			if err := t.holder().Get(ctx, client.ObjectKey{}, t.source().New()); client.IgnoreNotFound(err) != nil && !index.IsOutsideCache(err) {
				return nil, err
			}
			return nil, missingIndex(requirement.Field)
		}
		if terms = append(terms, term{found.(*fieldIndex), name, requirement.Value}); isWhole {
			if err := t.carryOver(ctx, name, found.(*fieldIndex)); err != nil {
				return nil, err
			}
		}
	}
	return terms, nil
}

// inForm returns each object from one of main's informers in a form, or nil
// for one that is gone. The results are shared. query is the List that found them, or nil.
func (t *tiers) inForm(ctx context.Context, f form, held []client.Object, query *client.ListOptions) (found []client.Object, err error) {
	if f == unstructuredForm || f == typedForm && !object.MetadataSuffices(ctx) {
		return t.bodiesOf(ctx, f, held, query)
	}
	found = make([]client.Object, len(held))
	for i, obj := range held {
		if f == typedForm {
			found[i] = t.kind.WithMetadata(obj.(*metav1.PartialObjectMetadata).ObjectMeta)
		} else if found[i], err = t.metadataOf(obj); err != nil {
			return nil, err
		}
	}
	return found, nil
}
