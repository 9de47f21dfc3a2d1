package support

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// equalValue compares with ==. It is for passing to the functions below.
func equalValue[V comparable](a, b V) bool {
	return a == b
}

// equalFloat is == but for NaN, which equals itself.
func equalFloat[F ~float32 | ~float64](a, b F) bool {
	return cmp.Compare(a, b) == 0
}

// equalPointer compares what two pointers point at. Nil equals only nil.
func equalPointer[V comparable](a, b *V) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// equalOptional is equalPointer for values that == cannot compare.
func equalOptional[V any](a, b *V, equal func(a, b *V) bool) bool {
	if a == nil || b == nil {
		return a == b
	}
	return equal(a, b)
}

// equalList compares two lists in order, without copying their items.
func equalList[V any](a, b []V, equal func(a, b *V) bool) bool {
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

// equalByPosition is equalList for items whose type cannot be named here.
func equalByPosition(lenA, lenB int, equalAt func(int) bool) bool {
	if lenA != lenB {
		return false
	}
	for i := range lenA {
		if !equalAt(i) {
			return false
		}
	}
	return true
}

// equalSelected compares, in order, the items of two lists that selects accepts.
func equalSelected[V any](a, b []V, selects func(*V) bool, equal func(a, b *V) bool) bool {
	for {
		for len(a) > 0 && !selects(&a[0]) {
			a = a[1:]
		}
		for len(b) > 0 && !selects(&b[0]) {
			b = b[1:]
		}
		if len(a) == 0 || len(b) == 0 {
			return len(a) == len(b)
		}
		if !equal(&a[0], &b[0]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

// equalEntry compares the values of one key. A missing key differs from every value.
func equalEntry[K comparable, V any](a, b map[K]V, key K, equal func(a, b V) bool) bool {
	valueA, inA := a[key]
	valueB, inB := b[key]
	return inA == inB && (!inA || equal(valueA, valueB))
}

// equalEntries compares the entries of two maps whose keys are in keys.
func equalEntries[K ~string, V any](a, b map[K]V, keys keyFilter, equal func(a, b V) bool) bool {
	return equalByKey(a, b, keys, func(key K) bool { return equal(a[key], b[key]) })
}

// equalByKey is equalEntries for a caller that looks the values up itself.
func equalByKey[K ~string, V any](a, b map[K]V, keys keyFilter, equalAt func(K) bool) bool {
	unmatched := 0
	for key := range a {
		if keys.accepts(string(key)) {
			if !hasMapKey(b, key) || !equalAt(key) {
				return false
			}
			unmatched--
		}
	}
	for key := range b {
		if keys.accepts(string(key)) {
			unmatched++
		}
	}
	return unmatched == 0
}

// keyFilter is a set of map keys. A pattern is a key, or a prefix and a *.
type keyFilter struct {
	pattern    string
	exceptions []string
}

// keysLike returns the keys that match pattern and none of the exceptions.
func keysLike(pattern string, exceptions ...string) keyFilter {
	return keyFilter{pattern, exceptions}
}

func (f keyFilter) accepts(key string) bool {
	matches := func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return key == pattern || isPrefix && strings.HasPrefix(key, prefix)
	}
	return matches(f.pattern) && !slices.ContainsFunc(f.exceptions, matches)
}

func hasMapKey[K comparable, V any](entries map[K]V, key K) bool {
	_, ok := entries[key]
	return ok
}

// addressOfCopy gives a map's value the address that it lacks.
func addressOfCopy[V any](value V) *V {
	return &value
}

// equalQuantity compares by amount.
func equalQuantity(a, b resource.Quantity) bool {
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

// equalQuantities compares two resource lists by amount.
func equalQuantities[K ~string](a, b map[K]resource.Quantity) bool {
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
	return left == 0 || maps.EqualFunc(a, b, equalQuantity)
}
