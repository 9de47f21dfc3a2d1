package support

//support:needs kind

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	k8sfields "k8s.io/apimachinery/pkg/fields"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// indexLocks holds a channel of capacity one for each index. A cache of several
// namespaces stops at the first that has the index already, so two registrations
// at once could leave a namespace out.
var indexLocks sync.Map

// registerIndex adds an index unless it is there. An index's name follows from
// its definition, so one of the same name is the same index.
func registerIndex(ctx context.Context, indexer client.FieldIndexer, kind *objectKind, name string, keys client.IndexerFunc) error {
	if indexer == nil {
		return fmt.Errorf("registering index %q: the indexer is nil", name)
	}
	shared, _ := indexLocks.LoadOrStore(kind.gvk.String()+name, make(chan struct{}, 1))
	lock := shared.(chan struct{})
	select {
	case lock <- struct{}{}:
		defer func() { <-lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// client-go has no error type for this.
	if err := indexer.IndexField(ctx, kind.newObject(), name, keys); err != nil && !strings.Contains(err.Error(), "indexer conflict") {
		return fmt.Errorf("registering index %q on %s: %w", name, kind.gvk.Kind, err)
	}
	return nil
}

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

	items, _, err := listObjects[T](ctx, reader, kind, options)
	if err != nil && isMissingIndex(err) {
		return nil, fmt.Errorf("%w; this List needs the manager's cached client and index %q: watch with Source, "+
			"call Register(ctx, mgr.GetFieldIndexer()), or give a fake client WithIndex(&%s{}, IndexName(), IndexFunc())", err, index, kind.gvk.Kind)
	}
	sortObjects(items)
	return items, err
}

// isMissingIndex recognises the words of the cache, the fake client and the API server.
func isMissingIndex(err error) bool {
	text := strings.ToLower(err.Error())
	return strings.Contains(text, "index with name") || strings.Contains(text, "field label not supported") || strings.Contains(text, "not a known field selector")
}

// listObjects returns one page of objects, and the token for the next.
func listObjects[T client.Object](ctx context.Context, reader client.Reader, kind *objectKind, opts ...client.ListOption) (items []T, next string, err error) {
	list := kind.list.DeepCopyObject().(client.ObjectList)
	if err := reader.List(ctx, list, opts...); err != nil {
		return nil, "", fmt.Errorf("listing %s: %w", kind.gvk.Kind, err)
	}
	err = apimeta.EachListItem(list, func(item k8sruntime.Object) error {
		typed, ok := item.(T)
		if !ok {
			return fmt.Errorf("listing %s: %T holds a %T", kind.gvk.Kind, list, item)
		}
		items = append(items, typed)
		return nil
	})
	return items, list.GetContinue(), err
}

// indexKeyOf is the key under which an index holds the objects that point at another.
func indexKeyOf(key types.NamespacedName) string {
	if key.Namespace == "" {
		return key.Name
	}
	return key.Namespace + "/" + key.Name
}

func compareKeys(a, b types.NamespacedName) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func sortObjects[T client.Object](items []T) {
	slices.SortFunc(items, func(a, b T) int {
		return compareKeys(client.ObjectKeyFromObject(a), client.ObjectKeyFromObject(b))
	})
}
