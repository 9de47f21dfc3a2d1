package cacheplan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	k8sfields "k8s.io/apimachinery/pkg/fields"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// cacheView is what a cache without the plan would hold of one kind. A read from
// the API server goes through it, and so gives the answer of such a cache.
type cacheView struct {
	kind *object.Kind
	// entry is the kind's key in ByObject, or nil.
	entry client.Object
	// whole holds the settings if the cache has no list of namespaces, and namespaces if it has.
	whole      cache.Config
	namespaces map[string]cache.Config
}

// newCacheView resolves the defaults in options, in the order that cache.New does.
func newCacheView(kind *object.Kind, options cache.Options) (cacheView, error) {
	view := cacheView{kind: kind}
	for obj := range options.ByObject {
		if reflect.TypeOf(obj) == reflect.TypeOf(kind.Object) || !object.IsNil(obj) && obj.GetObjectKind().GroupVersionKind() == kind.GVK {
			if view.entry != nil {
				return view, errors.New("the options have two entries for it in Cache.ByObject, and a cache would use either; keep one")
			}
			view.entry = obj
		}
	}
	byObject := options.ByObject[view.entry]
	own := cache.Config{LabelSelector: byObject.Label, FieldSelector: byObject.Field, Transform: byObject.Transform}
	defaults := cache.Config{LabelSelector: options.DefaultLabelSelector, FieldSelector: options.DefaultFieldSelector, Transform: options.DefaultTransform}
	view.whole = withDefaults(own, defaults)

	namespaces := byObject.Namespaces
	if namespaces == nil && kind.Namespaced {
		namespaces = options.DefaultNamespaces
	}
	if len(namespaces) > 0 {
		view.namespaces = map[string]cache.Config{}
	}
	for namespace, config := range namespaces {
		view.namespaces[namespace] = withDefaults(config, own, options.DefaultNamespaces[namespace], defaults)
	}
	return view, nil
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
func (v cacheView) with(change func(cache.Config) cache.Config) cacheView {
	if v.namespaces == nil {
		v.whole = change(v.whole)
		return v
	}
	changed := map[string]cache.Config{}
	for namespace, config := range v.namespaces {
		changed[namespace] = change(config)
	}
	v.namespaces = changed
	return v
}

// writeTo makes the view a kind's entry in ByObject, and keeps the entry's other settings.
func (v cacheView) writeTo(entries map[client.Object]cache.ByObject) {
	key := v.entry
	if key == nil {
		key = v.kind.AsMetadata().Object // The scheme need not know an optional kind.
	}
	entry := entries[key]
	if v.namespaces == nil {
		entry.Label, entry.Transform = v.whole.LabelSelector, v.whole.Transform
	} else {
		entry.Namespaces = maps.Clone(v.namespaces) // Older versions of cache.New write to it.
	}
	entries[key] = entry
}

// configOf returns the settings for a namespace, and reports whether the cache covers it.
func (v cacheView) configOf(namespace string) (config cache.Config, covered bool) {
	if v.namespaces == nil {
		return v.whole, true
	}
	if config, covered = v.namespaces[namespace]; !covered {
		config, covered = v.namespaces[cache.AllNamespaces]
	}
	return config, covered
}

// outside returns the error for a namespace that the cache does not cover, in the cache's own words.
func (v cacheView) outside(namespace string) error {
	return fmt.Errorf("unable to read %s in %q because of unknown namespace for the cache", v.kind.GVK.Kind, namespace)
}

// namespacesFor returns the namespaces to ask the API server about, for a read of one or of all.
func (v cacheView) namespacesFor(namespace string) (namespaces []string, _ error) {
	if namespace != cache.AllNamespaces || v.namespaces == nil {
		if _, covered := v.configOf(namespace); !covered {
			return nil, v.outside(namespace)
		}
		return []string{namespace}, nil
	}
	for namespace := range v.namespaces {
		namespaces = append(namespaces, namespace)
	}
	slices.Sort(namespaces)
	return namespaces, nil
}

// livePageSize bounds the objects that a read from the API server holds and does not keep.
const livePageSize = 500

// each visits the objects on the API server that the view and options select.
// empty is a list to copy. After options.Limit objects it stops, and returns the token to continue with.
func (v cacheView) each(ctx context.Context, live client.Reader, empty client.ObjectList, options client.ListOptions, visit func(client.Object) error) (next string, _ error) {
	namespaces, err := v.namespacesFor(options.Namespace)
	if err != nil {
		return "", err
	}
	var token string
	if options.Continue != "" {
		namespace, within, cut := strings.Cut(options.Continue, "/")
		at := slices.Index(namespaces, namespace)
		if !cut || at < 0 {
			return "", fmt.Errorf("the continue token is not from a List of %s with these options", v.kind.GVK.Kind)
		}
		namespaces, token = namespaces[at:], within
	}
	for visited := int64(0); len(namespaces) > 0; {
		namespace, size := namespaces[0], int64(livePageSize)
		if options.Limit > 0 {
			if size = options.Limit - visited; size <= 0 {
				return namespace + "/" + token, nil
			}
		}
		config, _ := v.configOf(namespace)
		page := empty.DeepCopyObject().(client.ObjectList)
		if labels, selectsAny := bothLabelSelectors(config.LabelSelector, options.LabelSelector); selectsAny {
			request := &client.ListOptions{
				Namespace: namespace, LabelSelector: labels, FieldSelector: bothFieldSelectors(config.FieldSelector, options.FieldSelector),
				Limit: size, Continue: token,
			}
			if err := live.List(ctx, page, request); err != nil {
				return "", err
			}
		}
		err := apimeta.EachListItem(page, func(item k8sruntime.Object) error {
			obj := item.(client.Object)
			if _, hasOwn := v.namespaces[obj.GetNamespace()]; hasOwn && obj.GetNamespace() != namespace {
				return nil // Its namespace has a turn of its own.
			}
			visited++
			obj.GetObjectKind().SetGroupVersionKind(v.kind.GVK)
			return visit(obj)
		})
		if err != nil {
			return "", err
		}
		if token = page.GetContinue(); token == "" {
			namespaces = namespaces[1:]
		}
	}
	return "", nil
}

// transformed returns an object from the API server as the cache would hold it.
func (v cacheView) transformed(obj client.Object) (client.Object, error) {
	config, _ := v.configOf(obj.GetNamespace())
	result, err := transformWith(config.Transform, obj)
	if err != nil {
		return nil, err
	}
	if reflect.TypeOf(result) != reflect.TypeOf(obj) {
		return nil, fmt.Errorf("the cache's Transform turned a %T into a %T", obj, result)
	}
	return result.(client.Object), nil
}

func transformWith(transform toolscache.TransformFunc, obj any) (any, error) {
	if transform == nil {
		return obj, nil
	}
	return transform(obj)
}

// bothLabelSelectors takes two that may be nil. It reports false if one selects
// nothing, which cannot be said to the API server.
func bothLabelSelectors(a, b k8slabels.Selector) (both k8slabels.Selector, selectsAny bool) {
	both = k8slabels.NewSelector()
	for _, selector := range [...]k8slabels.Selector{a, b} {
		if selector != nil {
			requirements, selectable := selector.Requirements()
			if !selectable {
				return k8slabels.Nothing(), false
			}
			both = both.Add(requirements...)
		}
	}
	return both, true
}

// bothFieldSelectors takes two that may be nil, and may return nil.
func bothFieldSelectors(a, b k8sfields.Selector) k8sfields.Selector {
	switch {
	case a == nil || a.Empty():
		return b
	case b == nil || b.Empty():
		return a
	default:
		return k8sfields.AndSelectors(a, b)
	}
}
