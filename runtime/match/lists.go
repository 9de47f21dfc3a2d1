package match

// ByPosition is equal.List for items whose type cannot be named here.
func ByPosition(lenA, lenB int, equalAt func(int) bool) bool {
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

// Selected compares, in order, the items of two lists that selects accepts.
func Selected[V any](a, b []V, selects func(*V) bool, equal func(a, b *V) bool) bool {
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

// AddressOf gives a map's value the address that it lacks.
func AddressOf[V any](value V) *V {
	return &value
}
