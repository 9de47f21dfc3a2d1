package cacheplan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// view is what the user's options say about one kind. A read from the API server
// goes through it, and so gives the answer of a cache with those options.
type view struct {
	gvk schema.GroupVersionKind
	// entry is the kind's key in ByObject, or nil.
	entry client.Object
	// everywhere holds the settings if the cache has no list of namespaces, and namespaces if it has.
	everywhere cache.Config
	namespaces map[string]cache.Config
}

// newView resolves the defaults in options, in the order that cache.New does.
func newView(gvk schema.GroupVersionKind, namespaced bool, options cache.Options) (view, error) {
	v := view{gvk: gvk}
	for obj := range options.ByObject {
		if other, err := apiutil.GVKForObject(obj, options.Scheme); err == nil && other == gvk {
			if v.entry != nil {
				return v, fmt.Errorf("Cache.ByObject has two entries for %s, and a cache would use either; keep one", gvk.Kind)
			}
			v.entry = obj
		}
	}
	byObject := options.ByObject[v.entry]
	own := cache.Config{LabelSelector: byObject.Label, FieldSelector: byObject.Field, Transform: byObject.Transform}
	defaults := cache.Config{LabelSelector: options.DefaultLabelSelector, FieldSelector: options.DefaultFieldSelector, Transform: options.DefaultTransform}
	v.everywhere = withDefaults(own, defaults)

	namespaces := byObject.Namespaces
	if namespaces == nil && namespaced {
		namespaces = options.DefaultNamespaces
	}
	if len(namespaces) > 0 {
		v.namespaces = map[string]cache.Config{}
	}
	for namespace, config := range namespaces {
		v.namespaces[namespace] = withDefaults(config, own, options.DefaultNamespaces[namespace], defaults)
	}
	return v, nil
}

func withDefaults(config cache.Config, defaults ...cache.Config) cache.Config {
	for _, from := range defaults {
		config.LabelSelector = cmp.Or(config.LabelSelector, from.LabelSelector)
		config.FieldSelector = cmp.Or(config.FieldSelector, from.FieldSelector)
		if config.Transform == nil {
			config.Transform = from.Transform
		}
	}
	return config
}

// with returns the view with each of its settings changed.
func (v view) with(change func(*cache.Config)) view {
	if v.namespaces == nil {
		change(&v.everywhere)
	}
	v.namespaces = maps.Clone(v.namespaces)
	for namespace, config := range v.namespaces {
		change(&config)
		v.namespaces[namespace] = config
	}
	return v
}

// requiring returns the view of only the objects that have some labels.
func (v view) requiring(set labels.Set) view {
	return v.with(func(config *cache.Config) {
		config.LabelSelector = bothLabelSelectors(config.LabelSelector, set.AsSelector())
	})
}

// excluding returns a selector of the view's that no object with some labels matches, or nil.
func (v view) excluding(set labels.Set) (found labels.Selector) {
	v.with(func(config *cache.Config) {
		requirements, _ := bothLabelSelectors(config.LabelSelector, nil).Requirements()
		if slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return set.Has(r.Key()) && !r.Matches(set) }) {
			found = config.LabelSelector
		}
	})
	return found
}

// configOf returns the settings for a namespace, and reports whether the cache covers it.
func (v view) configOf(namespace string) (config cache.Config, covered bool) {
	if v.namespaces == nil {
		return v.everywhere, true
	}
	if config, covered = v.namespaces[namespace]; !covered {
		config, covered = v.namespaces[cache.AllNamespaces]
	}
	return config, covered
}

// watchOf returns the namespace of the watch that reports an object.
func (v view) watchOf(obj client.Object) string {
	if _, hasOwn := v.namespaces[obj.GetNamespace()]; hasOwn {
		return obj.GetNamespace()
	}
	return cache.AllNamespaces
}

// covers returns an error, in a cache's words, for a namespace that the cache leaves out.
func (v view) covers(namespace string) error {
	if _, covered := v.configOf(namespace); !covered {
		return fmt.Errorf("unable to read %s in %q because of unknown namespace for the cache", v.gvk.Kind, namespace)
	}
	return nil
}

// pageSize bounds the objects that a read from the API server holds and does not keep.
const pageSize = 500

// each visits the objects on the API server that the view and the namespace and selectors
// of options admit, as they are before the user's transform. empty is a list to copy.
// It may visit more, if the label selector is one that the API server would refuse.
func (v view) each(ctx context.Context, live client.Reader, empty client.ObjectList, options client.ListOptions, visit func(client.Object) error) error {
	namespaces := []string{options.Namespace}
	if options.Namespace == cache.AllNamespaces && v.namespaces != nil {
		namespaces = nil
		for namespace := range v.namespaces {
			namespaces = append(namespaces, namespace)
		}
	}
	selector, mayMatch := validPart(options.LabelSelector)
	for _, namespace := range namespaces {
		if err := v.covers(namespace); err != nil {
			return err
		}
		if !mayMatch || len(rest.IsValidPathSegmentName(namespace)) > 0 {
			continue
		}
		config, _ := v.configOf(namespace)
		for token, more := "", true; more; more = token != "" {
			page := empty.DeepCopyObject().(client.ObjectList)
			err := live.List(ctx, page, &client.ListOptions{
				Namespace: namespace, Limit: pageSize, Continue: token,
				LabelSelector: bothLabelSelectors(config.LabelSelector, selector),
				FieldSelector: bothFieldSelectors(config.FieldSelector, options.FieldSelector),
			})
			if apierrors.IsNotFound(err) {
				// That is about the resource, and must not pass for a deletion. An optional relation takes this error for no objects.
				return &apimeta.NoKindMatchError{GroupKind: v.gvk.GroupKind(), SearchedVersions: []string{v.gvk.Version}}
			} else if err != nil {
				return err
			}
			// An item that was not copied would keep its whole page alive.
			err = apimeta.EachListItemWithAlloc(page, func(item runtime.Object) error {
				obj := item.(client.Object)
				if namespace == cache.AllNamespaces && v.watchOf(obj) != namespace {
					return nil // Its namespace has a turn of its own.
				}
				obj.GetObjectKind().SetGroupVersionKind(v.gvk)
				return visit(obj)
			})
			if token = page.GetContinue(); err != nil {
				return err
			}
		}
	}
	return nil
}

// validPart returns the requirements of a selector, which may be nil, that the API server
// takes. A cache takes any. mayMatch is false if one asks for a label that no object can have.
func validPart(selector labels.Selector) (valid labels.Selector, mayMatch bool) {
	valid = labels.Everything()
	requirements, mayMatch := cmp.Or(selector, valid).Requirements()
	for _, r := range requirements {
		if _, err := labels.NewRequirement(r.Key(), r.Operator(), r.Values().List()); err == nil {
			valid = valid.Add(r)
		} else if r.Values().Len() <= 1 && !r.Matches(labels.Set{}) {
			return nil, false
		}
	}
	return valid, mayMatch
}

// byName returns the list of one object. Unlike a Get, it takes the user's
// selectors, and needs no right beyond those of an informer.
func byName(key client.ObjectKey) *client.ListOptions {
	return &client.ListOptions{Namespace: key.Namespace, FieldSelector: fields.OneTermEqualSelector("metadata.name", key.Name)}
}

// transformed returns an object, which it may change, as the user's transform leaves it.
func (v view) transformed(obj client.Object) (client.Object, error) {
	config, _ := v.configOf(obj.GetNamespace())
	if config.Transform == nil {
		return obj, nil
	}
	result, err := config.Transform(obj)
	if err != nil {
		return nil, fmt.Errorf("the cache's Transform failed on a %s: %w", v.gvk.Kind, err)
	}
	if reflect.TypeOf(result) != reflect.TypeOf(obj) {
		return nil, fmt.Errorf("the cache's Transform turned a %T into a %T", obj, result)
	}
	return result.(client.Object), nil
}

// relabels reports whether a transform changes the labels of an object that holds only
// metadata, and that nobody else has. If so, a selector means something else to the API server.
func relabels(config cache.Config, sample client.Object) bool {
	before := maps.Clone(sample.GetLabels())
	result := tryTransform(config, sample)
	return result != nil && !maps.Equal(before, result.GetLabels())
}

// tryTransform returns what a transform makes of such an object, or nil if there is none or it fails.
func tryTransform(config cache.Config, sample client.Object) client.Object {
	if config.Transform == nil {
		return nil
	}
	defer func() { _ = recover() }() // It may count on a field that the sample lacks.
	result, err := config.Transform(sample)
	if err != nil {
		return nil
	}
	return unpack(result.(client.Object)) // The transform may be that of another plan.
}

// bothLabelSelectors takes two that may be nil.
func bothLabelSelectors(a, b labels.Selector) labels.Selector {
	both := labels.NewSelector()
	for _, selector := range [...]labels.Selector{a, b} {
		if selector != nil {
			requirements, _ := selector.Requirements()
			both = both.Add(requirements...)
		}
	}
	return both
}

// bothFieldSelectors takes two that may be nil, and may return nil.
func bothFieldSelectors(a, b fields.Selector) fields.Selector {
	switch {
	case a == nil || a.Empty():
		return b
	case b == nil || b.Empty():
		return a
	default:
		return fields.AndSelectors(a, b)
	}
}
