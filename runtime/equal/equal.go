// Package equal holds the comparisons from which generated ones are built. None
// of them allocates, and each finds a nil list or map equal to an empty one.
package equal

import (
	"bytes"
	"cmp"
	"maps"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Value compares with ==. It is for passing to the functions below.
func Value[V comparable](a, b V) bool {
	return a == b
}

// Float is == but for NaN, which equals itself.
func Float[F ~float32 | ~float64](a, b F) bool {
	return cmp.Compare(a, b) == 0
}

// Pointer compares what two pointers point at. Nil equals only nil.
func Pointer[V comparable](a, b *V) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// Optional is Pointer for values that == cannot compare.
func Optional[V any](a, b *V, equal func(a, b *V) bool) bool {
	if a == nil || b == nil {
		return a == b
	}
	return equal(a, b)
}

// List compares two lists in order, without copying their items.
func List[V any](a, b []V, equal func(a, b *V) bool) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !equal(&a[i], &b[i]) {
			return false
		}
	}
	return true
}

// Entry compares the values of one key. A missing key differs from every value.
func Entry[K comparable, V any](a, b map[K]V, key K, equal func(a, b V) bool) bool {
	valueA, inA := a[key]
	valueB, inB := b[key]
	return inA == inB && (!inA || equal(valueA, valueB))
}

// HasKey reports whether a map has a key.
func HasKey[K comparable, V any](entries map[K]V, key K) bool {
	_, ok := entries[key]
	return ok
}

// Quantity compares by amount.
func Quantity(a, b resource.Quantity) bool {
	return a == b || equalAmount(&a, &b)
}

// equalAmount avoids Quantity.Cmp, which may rewrite its receiver, and which
// writes out every digit of a valid amount such as 1e999999999.
func equalAmount(a, b *resource.Quantity) bool {
	if a.IsZero() || b.IsZero() {
		return a.IsZero() == b.IsZero()
	}
	var bufferA, bufferB [24]byte
	digitsA, exponentA := a.AsCanonicalBytes(bufferA[:0])
	digitsB, exponentB := b.AsCanonicalBytes(bufferB[:0])
	return exponentA == exponentB && bytes.Equal(digitsA, digitsB)
}

// Quantities compares two resource lists by amount.
func Quantities[K ~string](a, b map[K]resource.Quantity) bool {
	left := len(a)
	if left != len(b) || left == 0 {
		return left == len(b)
	}
	// Most lists hold only these keys, spelled alike, and looking them up costs
	// less than an iteration. An amount with a format is not a missing one.
	for _, key := range []K{"cpu", "memory"} {
		if amount := a[key]; amount.Format != "" && amount == b[key] {
			left--
		}
	}
	return left == 0 || maps.EqualFunc(a, b, Quantity)
}
