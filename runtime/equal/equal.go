// Package equal holds the comparisons from which generated ones are built. None
// of them allocates, and each finds a nil list or map equal to an empty one.
package equal

import "cmp"

// Value compares with ==. It is for passing to the functions below.
func Value[V comparable](a, b V) bool {
	return a == b
}

// Float is == but for NaN, which equals itself.
func Float[F ~float32 | ~float64](a, b F) bool {
	return cmp.Compare(a, b) == 0
}

// Optional compares what two pointers point at. Nil equals only nil.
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
