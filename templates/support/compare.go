package support

import "cmp"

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

func hasMapKey[K comparable, V any](entries map[K]V, key K) bool {
	_, ok := entries[key]
	return ok
}

// addressOfCopy gives a map's value the address that it lacks.
func addressOfCopy[V any](value V) *V {
	return &value
}
