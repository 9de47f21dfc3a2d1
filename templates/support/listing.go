package support

//support:needs backoff indexing keys

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	k8sfields "k8s.io/apimachinery/pkg/fields"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxIndexWait bounds a List's wait for an index, which may be expected by another manager than the List's.
const maxIndexWait = 30 * time.Second

// listIndexed returns the objects that an index holds under key, sorted by namespace and name.
func listIndexed[T client.Object](ctx context.Context, reader client.Reader, kind *objectKind, index, key string, opts ...client.ListOption) ([]T, error) {
	if reader == nil {
		return nil, fmt.Errorf("listing %s: the reader is nil", kind.gvk.Kind)
	}
	options := (&client.ListOptions{}).ApplyOptions(opts)
	selector := k8sfields.OneTermEqualSelector(index, key)
	if options.FieldSelector != nil && !options.FieldSelector.Empty() {
		selector = k8sfields.AndSelectors(selector, options.FieldSelector)
	}
	options.FieldSelector = selector

	items, err := listObjects[T](ctx, reader, kind, options)
	// A controller registers its indexes once its manager runs, and a webhook may list before that.
	for start, expected := time.Now(), true; expected && cacheLacksIndex(err, index); {
		expected = isIndexExpected(index) && time.Since(start) < maxIndexWait && sleepFor(ctx, 10*time.Millisecond)
		items, err = listObjects[T](ctx, reader, kind, options)
	}
	if err != nil && isMissingIndex(err) {
		return nil, fmt.Errorf("%w; this List needs the manager's cached client and index %q: watch with Source, "+
			"call Register(ctx, mgr.GetFieldIndexer()), or give a fake client WithIndex(&%s{}, IndexName(), IndexFunc())", err, index, kind.gvk.Kind)
	}
	sortObjects(items)
	return items, err
}

// cacheLacksIndex reports whether a cache failed for want of an index, or of the informer that comes with it.
func cacheLacksIndex(err error, index string) bool {
	return err != nil && (strings.Contains(err.Error(), "ndex with name field:"+index+" does not exist") ||
		errors.As(err, new(*cache.ErrResourceNotCached)))
}

// isMissingIndex recognises the words of the cache, the fake client and the API server.
func isMissingIndex(err error) bool {
	text := strings.ToLower(err.Error())
	return strings.Contains(text, "index with name") || strings.Contains(text, "field label not supported") || strings.Contains(text, "not a known field selector")
}

func listObjects[T client.Object](ctx context.Context, reader client.Reader, kind *objectKind, opts ...client.ListOption) (items []T, err error) {
	list := kind.list.DeepCopyObject().(client.ObjectList)
	if err := reader.List(ctx, list, opts...); err != nil {
		return nil, fmt.Errorf("listing %s: %w", kind.gvk.Kind, err)
	}
	err = apimeta.EachListItem(list, func(item k8sruntime.Object) error {
		typed, ok := item.(T)
		if !ok {
			return fmt.Errorf("listing %s: %T holds a %T", kind.gvk.Kind, list, item)
		}
		items = append(items, typed)
		return nil
	})
	return items, err
}
