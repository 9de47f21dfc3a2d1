package support

//support:needs hashrules hashwriter

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
)

// Hasher hashes some fields of a T, which is a pointer to a struct. The hash depends
// on their JSON names and values only, so it is safe to store: it stays the same across
// processes, platforms and upgrades. A Hasher is immutable and safe for concurrent use.
type Hasher[T any] struct {
	rules *hashRules
	// key is nil for a plain hash.
	key []byte
}

// Sum returns the hash of some objects, as 32 hex digits, which fit in a label.
// Their order counts. A nil object is absent, and differs from an empty one.
func (h Hasher[T]) Sum(objects ...T) string {
	encode := h.rules.encoderFor(reflect.TypeFor[T]())
	w := hashWriters.Get().(*hashWriter)
	defer hashWriters.Put(w)

	w.text, w.parts = append(w.text[:0], '['), w.parts[:0]
	for _, obj := range objects {
		if value := reflect.ValueOf(obj); value.IsNil() {
			w.put('n')
		} else {
			encode(w, value.Elem())
		}
	}
	w.put(']')

	var sum [sha256.Size]byte
	if h.key == nil {
		sum = sha256.Sum256(w.text)
	} else {
		mac := hmac.New(sha256.New, h.key)
		mac.Write(w.text)
		copy(sum[:], mac.Sum(nil))
	}
	return hex.EncodeToString(sum[:16])
}

// Keyed returns a copy that uses HMAC-SHA-256 with key, so that only those who have
// the key can test a guess against the hash. Another key gives other hashes. It panics if key is empty.
func (h Hasher[T]) Keyed(key []byte) Hasher[T] {
	if len(key) == 0 {
		panic("predicate-gen: Keyed got an empty key, with which anyone who reads the hash could test guesses of the hashed data; pass a random key that only the operator can read")
	}
	h.key = slices.Clone(key)
	return h
}
