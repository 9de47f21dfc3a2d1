package cacheplan

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// liveReader stands in for the informers that a cache with some options would start for a read.
type liveReader struct {
	live    client.Client
	options cache.Options
}

// kindReader reads one kind, in one form, from the API server.
type kindReader struct {
	*liveReader
	informerID
}

func (r kindReader) view() (_ view, namespaced bool, err error) {
	if namespaced, err = apiutil.IsGVKNamespaced(r.gvk, r.live.RESTMapper()); err != nil {
		return view{}, false, err
	}
	v, err := newView(r.gvk, namespaced, r.options)
	return v, namespaced, err
}

// read returns the objects that options select, transformed. A limit of 0 means all.
func (r kindReader) read(ctx context.Context, v view, options client.ListOptions) (items []runtime.Object, _ error) {
	empty, err := r.form.newList(r.live.Scheme(), r.gvk)
	if err != nil {
		return nil, err
	}
	selector := options.LabelSelector
	if selector != nil && r.relabels(v) {
		options.LabelSelector = nil
	}
	errEnough := errors.New("enough")
	err = v.each(ctx, r.live, empty, options, func(obj client.Object) error {
		obj, err := v.transformed(obj)
		if err != nil || selector != nil && !selector.Matches(labels.Set(obj.GetLabels())) {
			return err
		}
		if items = append(items, obj); int64(len(items)) == options.Limit {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, fmt.Errorf("nothing watches %s, so it is read from the API server: %w", r.gvk.Kind, err)
	}
	return items, nil
}

func (r kindReader) relabels(v view) (found bool) {
	v.with(func(config *cache.Config) {
		sample, err := r.form.newObject(r.live.Scheme(), r.gvk)
		found = found || err == nil && relabels(*config, sample)
	})
	return found
}

func (r kindReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	v, namespaced, err := r.view()
	if err != nil {
		return err
	}
	if !namespaced {
		key.Namespace = ""
	}
	if err := v.covers(key.Namespace); err != nil {
		return err
	}
	if key.Name == "" || strings.Contains(key.Name+key.Namespace, "/") || namespaced && key.Namespace == "" {
		return notFound(r.gvk, key.Name)
	}
	switch found, err := r.read(ctx, v, *byName(key)); {
	case err != nil:
		return err
	case len(found) == 0:
		return notFound(r.gvk, key.Name)
	default:
		return assign(obj, found[0].(client.Object))
	}
}

func (r kindReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	v, namespaced, err := r.view()
	options := *(&client.ListOptions{}).ApplyOptions(opts)
	switch {
	case err != nil:
		return err
	case options.Continue != "":
		return errors.New("continue list option is not supported by the cache")
	case options.FieldSelector != nil && !options.FieldSelector.Empty():
		// An index would have made the kind a watched one.
		return missingIndex(options.FieldSelector.Requirements()[0].Field)
	case !namespaced && options.Namespace != "":
		return apimeta.SetList(list, nil)
	}
	items, err := r.read(ctx, v, options)
	if err != nil {
		return err
	}
	if list.SetContinue(""); options.Limit > 0 && int64(len(items)) == options.Limit {
		list.SetContinue("continue-not-supported") // As a cache does.
	}
	return apimeta.SetList(list, items)
}

// notStarted answers as a cache does before its manager runs.
type notStarted struct{}

func (notStarted) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return &cache.ErrCacheNotStarted{}
}

func (notStarted) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return &cache.ErrCacheNotStarted{}
}
