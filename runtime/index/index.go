// Package index finds cached objects by a key. It serves +kube:index, and holds the indexes of relations.
package index

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Index finds cached Ts by the value of a field. It is immutable and safe for concurrent use.
type Index[T client.Object] struct {
	rules Rules[T]
}

// Rules is the arguments of an index's markers, as code.
type Rules[T client.Object] struct {
	Kind  *object.Kind
	Name  string
	Parts []Part[T]
}

// Part is one marker's share of an index.
type Part[T client.Object] struct {
	When      object.Tests[T]
	KeepEmpty bool
	Keys      func(T) []string
}

// New returns the index that follows rules.
func New[T client.Object](rules Rules[T]) Index[T] {
	return Index[T]{rules}
}

// Keys returns the distinct keys under which obj is indexed, sorted.
func (x Index[T]) Keys(obj T) []string {
	return x.keysOf(obj, false)
}

// List returns the objects indexed under key, sorted by namespace and name.
// The reader must be backed by a cache that has the index.
func (x Index[T]) List(ctx context.Context, reader client.Reader, key string, opts ...client.ListOption) ([]T, error) {
	return List[T](ctx, reader, DefinitionOf(x), key, opts...)
}

// IndexName returns the index's name, which changes whenever its definition does.
func (x Index[T]) IndexName() string {
	return x.rules.Name
}

// IndexFunc returns the index's function, as a fake client's WithIndex takes it.
func (x Index[T]) IndexFunc() client.IndexerFunc {
	return func(obj client.Object) []string {
		typed, metadataOnly, _ := object.As[T](x.rules.Kind, obj)
		return x.keysOf(typed, metadataOnly)
	}
}

// Register adds the index to a cache. It may be called more than once.
func (x Index[T]) Register(ctx context.Context, indexer client.FieldIndexer) error {
	return DefinitionOf(x).Register(ctx, indexer)
}

// DefinitionOf returns what a controller registers for x.
func DefinitionOf[T client.Object](x Index[T]) Definition {
	return Definition{Kind: x.rules.Kind, Name: x.rules.Name, Keys: x.IndexFunc()}
}

func (x Index[T]) keysOf(obj T, metadataOnly bool) (all []string) {
	if object.IsNil(obj) {
		return nil
	}
	for _, part := range x.rules.Parts {
		if !part.When.Hold(obj, metadataOnly) {
			continue
		}
		keys := part.Keys(obj)
		if part.KeepEmpty && len(keys) == 0 {
			all = append(all, "")
		}
		for _, key := range keys {
			if key != "" || part.KeepEmpty {
				all = append(all, key)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
