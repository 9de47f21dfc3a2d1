package support

//support:needs hasher hashrules

// HasherNeedingKey stands for a Hasher that covers a Secret's data. It has no Sum, because
// whoever read a plain hash could test guesses of a password against it.
type HasherNeedingKey[T any] struct {
	rules *hashRules
}

// Keyed returns the Hasher, which uses HMAC-SHA-256 with key. The key should be random,
// outlive the operator's restarts, and be readable by the operator only. It panics if key is empty.
func (h HasherNeedingKey[T]) Keyed(key []byte) Hasher[T] {
	return Hasher[T]{rules: h.rules}.Keyed(key)
}
