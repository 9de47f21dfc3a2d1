package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// maxWait bounds a List's wait for an index, which may be expected by another manager than the List's.
const maxWait = 30 * time.Second

// Lookup is the option by which a List asks for the objects under one key. From
// it, a client that is wrapped for +kube:reads learns which objects the List is about.
type Lookup struct {
	Definition
	Key string
}

// ApplyToList implements client.ListOption.
func (l Lookup) ApplyToList(options *client.ListOptions) {
	selector := fields.OneTermEqualSelector(l.Name, l.Key)
	if options.FieldSelector != nil && !options.FieldSelector.Empty() {
		selector = fields.AndSelectors(selector, options.FieldSelector)
	}
	options.FieldSelector = selector
}

// List returns the objects that an index holds under key, sorted by namespace and name.
func List[T client.Object](ctx context.Context, reader client.Reader, index Definition, key string, opts ...client.ListOption) ([]T, error) {
	opts = append(slices.Clip(opts), Lookup{index, key})
	items, err := ListObjects[T](ctx, reader, index.Kind, opts...)
	// A controller registers its indexes once its manager runs, and a webhook may list before that.
	if cacheLacks(err, index.Name) {
		_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, maxWait, true, func(context.Context) (bool, error) {
			mayCome := isExpected(index.Name)
			items, err = ListObjects[T](ctx, reader, index.Kind, opts...)
			return !mayCome || !cacheLacks(err, index.Name), nil
		})
	}
	if err != nil && isMissingIndex(err) {
		return nil, fmt.Errorf("%w; this List needs the manager's cached client, or with unstructured=true its cache, and index %q: watch with Source, "+
			"call Register(ctx, mgr.GetFieldIndexer()), or give a fake client WithIndex(&%s{}, IndexName(), IndexFunc())", err, index.Name, index.Kind.GVK.Kind)
	}
	object.Sort(items)
	return items, err
}

// ListObjects returns the items of one List.
func ListObjects[T client.Object](ctx context.Context, reader client.Reader, kind *object.Kind, opts ...client.ListOption) (items []T, err error) {
	if reader == nil {
		return nil, fmt.Errorf("listing %s: the reader is nil", kind.GVK.Kind)
	}
	list, namespace := kind.List.DeepCopyObject().(client.ObjectList), ""
	if err = reader.List(ctx, list, opts...); IsOutsideCache(err) {
		// Before v0.19.7 and v0.20.3, a cache refuses to list a namespace that only its entry for all namespaces covers.
		if namespace = (&client.ListOptions{}).ApplyOptions(opts).Namespace; !IsOutsideCache(probe(ctx, reader, kind, namespace)) {
			err = reader.List(ctx, list, append(slices.Clip(opts), client.InNamespace(""), client.Limit(0))...)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", kind.GVK.Kind, err)
	}
	objects := make([]client.Object, 0, apimeta.LenList(list))
	err = apimeta.EachListItem(list, func(item runtime.Object) error {
		if obj, _ := item.(client.Object); namespace == "" || obj.GetNamespace() == namespace {
			objects = append(objects, obj)
		}
		return nil
	})
	items, decodeErr := object.AllAs[T](kind, objects)
	return items, cmp.Or(err, decodeErr)
}

// cacheLacks reports whether a cache failed for want of an index, or of the informer that comes with it.
func cacheLacks(err error, index string) bool {
	return err != nil && (strings.Contains(err.Error(), "ndex with name field:"+index+" does not exist") ||
		errors.As(err, new(*cache.ErrResourceNotCached)))
}

// isMissingIndex recognises the words of the cache, the fake client and the API server.
func isMissingIndex(err error) bool {
	text := strings.ToLower(err.Error())
	return strings.Contains(text, "index with name") || strings.Contains(text, "field label not supported") || strings.Contains(text, "not a known field selector")
}

// IsOutsideCache reports whether a read failed because the cache leaves out its namespace.
// controller-runtime has no error type for this.
func IsOutsideCache(err error) bool {
	return err != nil && strings.Contains(err.Error(), "unknown namespace for the cache")
}

// ImpossibleName is one that no object can have. A client refuses it without asking the API server.
const ImpossibleName = "predicate-gen/is-this-cached"

func probe(ctx context.Context, reader client.Reader, kind *object.Kind, namespace string) error {
	return reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ImpossibleName}, kind.New())
}

// ReadsFromCache reports whether a reader answers for a kind from a cache. The
// manager's client may do so for some kinds and not for others, and only its answers tell.
func ReadsFromCache(ctx context.Context, reader client.Reader, kind *object.Kind, namespace string) bool {
	err := probe(ctx, reader, kind, namespace)
	// A cache names the kind that it lacks. The API server and a fake client name the resource.
	if details := NotFoundDetails(err); details != nil {
		return details.Kind == kind.GVK.Kind
	}
	return IsOutsideCache(err) || errors.As(err, new(*cache.ErrCacheNotStarted)) || errors.As(err, new(*cache.ErrResourceNotCached))
}

// NotFoundDetails tells "no such object" from "no such resource", and returns nil for the
// second. That is a 404 too, and comes for a live object whose version is no longer served.
func NotFoundDetails(err error) *metav1.StatusDetails {
	var status apierrors.APIStatus
	if !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) || !errors.As(err, &status) {
		return nil
	}
	return status.Status().Details
}
