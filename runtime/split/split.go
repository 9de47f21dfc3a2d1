// Package split reads metadata from one cache and whole objects from another reader. It serves In with metadataOnly=true.
package split

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
)

// maxLag is how long a cache may hold objects that the API server has deleted, before the two pass for different clusters.
const maxLag = 5 * time.Second

// Reader returns a reader for whole.Read. An unstructured read would have in cache every whole object of the
// kind, so bodies answers it, and only with objects whose UIDs are in that cache. It returns nil if bodies is nil.
func Reader(in, bodies client.Reader) client.Reader {
	if bodies == nil {
		return nil
	}
	return reader{in, bodies}
}

type reader struct {
	in, bodies client.Reader
}

func (r reader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	loose, isLoose := obj.(*unstructured.Unstructured)
	switch {
	case !isLoose:
		return r.in.Get(ctx, key, obj, opts...)
	case key.Name == index.ImpossibleName:
		return r.bodies.Get(ctx, key, obj, opts...)
	}
	kind := &object.Kind{GVK: loose.GroupVersionKind()}
	return untilAgreed(ctx, func() (bool, error) {
		known := kind.AsMetadata().New()
		if err := r.in.Get(ctx, key, known); err != nil {
			return false, err
		}
		err := r.bodies.Get(ctx, key, loose, opts...)
		return err == nil && loose.GetUID() == known.GetUID(), ignoreMissing(err)
	})
}

func (r reader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	loose, isLoose := list.(*unstructured.UnstructuredList)
	if !isLoose {
		return r.in.List(ctx, list, opts...)
	}
	listGVK := loose.GroupVersionKind()
	kind := &object.Kind{GVK: listGVK.GroupVersion().WithKind(strings.TrimSuffix(listGVK.Kind, "List"))}
	return untilAgreed(ctx, func() (bool, error) {
		known, err := index.ListObjects[*metav1.PartialObjectMetadata](ctx, r.in, kind.AsMetadata(), opts...)
		if loose.Items = nil; err != nil || len(known) == 0 {
			return true, err
		}
		uids := make(map[types.UID]bool, len(known))
		for _, obj := range known {
			uids[obj.UID] = true
		}
		err = r.bodies.List(ctx, loose, opts...)
		loose.Items = slices.DeleteFunc(loose.Items, func(body unstructured.Unstructured) bool { return !uids[body.GetUID()] })
		// One shared object shows that the cluster is the same, so the others are gone.
		return len(loose.Items) > 0, ignoreMissing(err)
	})
}

// ignoreMissing drops the error of a cluster that lacks an object or its kind. An optional relation would take the second for an empty result.
func ignoreMissing(err error) error {
	if apimeta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

// untilAgreed repeats a read until it fails, or reports that the cache and the other reader agree.
func untilAgreed(ctx context.Context, read func() (bool, error)) error {
	for pause, waited := 20*time.Millisecond, time.Duration(0); ; pause, waited = 2*pause, waited+pause {
		if agreed, err := read(); agreed || err != nil {
			return err
		}
		if waited >= maxLag {
			return errors.New("the cache that was given to In has objects that the reader lacks; pass the client of that cache's cluster")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
