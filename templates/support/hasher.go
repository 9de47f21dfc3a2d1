package support

//support:needs hashrules hashwriter

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Hasher hashes some fields of a T. The hash depends on their JSON names and
// values only, so it is safe to store: it stays the same across processes,
// platforms and upgrades. A Hasher is immutable and safe for concurrent use.
type Hasher[T client.Object] struct {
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

// Keyed returns a copy that uses HMAC-SHA-256 with key. Use it where people who
// may not read a Secret can read its hash: with a plain hash they could test
// guesses of a password. Another key gives other hashes.
func (h Hasher[T]) Keyed(key []byte) Hasher[T] {
	h.key = append([]byte{}, key...)
	return h
}
