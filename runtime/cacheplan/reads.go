package cacheplan

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Get asks the API server for an object that the cache may have left out.
func (c *narrowedCache) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	k := c.narrowedKindOf(obj)
	if k == nil {
		return c.Cache.Get(ctx, key, obj, opts...)
	}
	if k.isCachedAs(obj) {
		if err := c.Cache.Get(ctx, key, obj, opts...); !k.byLabel || !apierrors.IsNotFound(err) {
			return err
		}
	}
	if !k.kind.Namespaced {
		key.Namespace = ""
	} else if _, covered := k.configOf(key.Namespace); !covered {
		return k.outside(key.Namespace)
	}
	// This is a cache's error, which names the kind. By that, Cleanup knows this reader for a cache.
	notFound := apierrors.NewNotFound(schema.GroupResource{Group: k.kind.GVK.Group, Resource: k.kind.GVK.Kind}, key.Name)
	if key.Name == "" || strings.Contains(key.Name, "/") || k.kind.Namespaced && key.Namespace == "" {
		return notFound
	}
	// An Ownership that walks up from an event must not cost a request for each foreign object.
	if index := obj.GetAnnotations()[ownerIndexHint]; index != "" && k.byLabel && c.plan.label.isOn(obj) {
		if err := c.scanFor(ctx, k, index); err != nil {
			return err
		}
		if !k.roster.has(key) {
			return notFound
		}
	}

	empty, err := c.emptyList(k, formOf(obj))
	if err != nil {
		return err
	}
	switch found, err := k.lookUp(ctx, c.live, empty, key); {
	case err != nil:
		return err
	case len(found) == 0:
		return notFound
	case reflect.TypeOf(found[0]) != reflect.TypeOf(obj):
		return fmt.Errorf("read a %T, and a %T was asked for", found[0], obj)
	default:
		reflect.ValueOf(obj).Elem().Set(reflect.ValueOf(found[0]).Elem())
		return nil
	}
}

// List asks the API server unless the cache can answer whole.
func (c *narrowedCache) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	k := c.narrowedKindOf(list)
	if k == nil {
		return c.Cache.List(ctx, list, opts...)
	}
	options := *(&client.ListOptions{}).ApplyOptions(opts)
	if k.isCachedAs(list) && (!k.byLabel || c.plan.label.isRequiredBy(options.LabelSelector)) {
		return c.Cache.List(ctx, list, opts...)
	}
	empty, err := c.emptyList(k, formOf(list))
	if err != nil {
		return err
	}
	terms, rest := k.splitSelector(formOf(list), options.FieldSelector)
	if rest != nil {
		for _, requirement := range rest.Requirements() {
			if strings.HasPrefix(requirement.Field, "predicate-gen/") { // A List waits for an index that is refused in a cache's words.
				return fmt.Errorf("index with name field:%s does not exist", requirement.Field)
			}
		}
	}
	if k.isCachedAs(list) && len(terms) == 1 && terms[0].ofChildren && rest == nil && options.LabelSelector == nil && options.Limit == 0 {
		if err := c.Cache.List(ctx, list, opts...); err != nil {
			return err
		}
		return c.addUnlabelled(ctx, k, list, empty, terms[0], options.Namespace)
	}

	limit := options.Limit
	if options.FieldSelector = rest; terms != nil {
		options.Limit = 0 // The API server would count objects that the indexes then drop.
	}
	var items []k8sruntime.Object
	next, err := k.each(ctx, c.live, empty, options, func(obj client.Object) error {
		obj, err := k.transformed(obj)
		if err == nil && !slices.ContainsFunc(terms, func(term indexTerm) bool { return !term.matches(obj) }) {
			items = append(items, obj.DeepCopyObject()) // The item itself would keep its whole page alive.
		}
		return err
	})
	if err != nil {
		return err
	}
	if terms != nil && limit > 0 && int64(len(items)) > limit {
		items, next = items[:limit], "continue-not-supported" // As a cache does.
	}
	list.SetContinue(next)
	return apimeta.SetList(list, items)
}

func (c *narrowedCache) emptyList(k *plannedKind, form objectForm) (client.ObjectList, error) {
	gvk := k.kind.GVK.GroupVersion().WithKind(k.kind.GVK.Kind + "List")
	switch form {
	case metadataForm:
		return k.kind.AsMetadata().List, nil
	case unstructuredForm:
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(gvk)
		return list, nil
	default:
		made, err := c.live.Scheme().New(gvk)
		if list, ok := made.(client.ObjectList); ok || err != nil {
			return list, err
		}
		return nil, fmt.Errorf("%T is not a list", made)
	}
}
