package support

//support:needs fieldtests listing

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Index finds cached Ts by the value of a field. It is immutable and safe for concurrent use.
type Index[T client.Object] struct {
	kind  *objectKind
	name  string
	parts []indexPart[T]
}

// indexPart is one marker's share of an index.
type indexPart[T client.Object] struct {
	when      fieldTests[T]
	keepEmpty bool
	keys      func(T) []string
}

// Keys returns the distinct keys under which obj is indexed, sorted.
func (x Index[T]) Keys(obj T) []string {
	return x.keysOf(obj, false)
}

// List returns the objects indexed under key, sorted by namespace and name.
// The reader must be backed by a cache that has the index.
func (x Index[T]) List(ctx context.Context, reader client.Reader, key string, opts ...client.ListOption) ([]T, error) {
	return listIndexed[T](ctx, reader, x.kind, x.name, key, opts...)
}

// IndexName returns the index's name, which changes whenever its definition does.
func (x Index[T]) IndexName() string {
	return x.name
}

// IndexFunc returns the index's function, as a fake client's WithIndex takes it.
func (x Index[T]) IndexFunc() client.IndexerFunc {
	return func(obj client.Object) []string {
		typed, metadataOnly, _ := objectAs[T](x.kind, obj)
		return x.keysOf(typed, metadataOnly)
	}
}

// Register adds the index to a cache. It may be called more than once.
func (x Index[T]) Register(ctx context.Context, indexer client.FieldIndexer) error {
	return x.definition().register(ctx, indexer)
}

func (x Index[T]) definition() indexDefinition {
	return indexDefinition{x.kind, x.name, x.IndexFunc()}
}

func (x Index[T]) keysOf(obj T, metadataOnly bool) (all []string) {
	if isNilObject(obj) {
		return nil
	}
	for _, part := range x.parts {
		if !part.when.hold(obj, metadataOnly) {
			continue
		}
		keys := part.keys(obj)
		if part.keepEmpty && len(keys) == 0 {
			all = append(all, "")
		}
		for _, key := range keys {
			if key != "" || part.keepEmpty {
				all = append(all, key)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
