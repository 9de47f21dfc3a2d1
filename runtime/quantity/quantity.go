// Package quantity compares resource quantities, and allocates nothing.
package quantity

import (
	"bytes"
	"maps"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Equal compares by amount, so 4000m equals 4.
func Equal(a, b resource.Quantity) bool {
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

// EqualLists compares two resource lists by amount.
func EqualLists[K ~string](a, b map[K]resource.Quantity) bool {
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
	return left == 0 || maps.EqualFunc(a, b, Equal)
}
