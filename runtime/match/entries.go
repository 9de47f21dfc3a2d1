// Package match holds the comparisons that few markers need: of lists in any
// order, of some keys of a map, and of any value with its zero.
package match

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/runtime/equal"
)

// Entries compares the entries of two maps whose keys are in keys.
func Entries[K ~string, V any](a, b map[K]V, keys KeyFilter, equal func(a, b V) bool) bool {
	return ByKey(a, b, keys, func(key K) bool { return equal(a[key], b[key]) })
}

// ByKey is Entries for a caller that looks the values up itself.
func ByKey[K ~string, V any](a, b map[K]V, keys KeyFilter, equalAt func(K) bool) bool {
	unmatched := 0
	for key := range a {
		if keys.accepts(string(key)) {
			if !equal.HasKey(b, key) || !equalAt(key) {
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

// KeyFilter is a set of map keys. A pattern is a key, or a prefix and a *.
type KeyFilter struct {
	pattern    string
	exceptions []string
}

// KeysLike returns the keys that match pattern and none of the exceptions.
func KeysLike(pattern string, exceptions ...string) KeyFilter {
	return KeyFilter{pattern, exceptions}
}

func (f KeyFilter) accepts(key string) bool {
	matches := func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return key == pattern || isPrefix && strings.HasPrefix(key, prefix)
	}
	return matches(f.pattern) && !slices.ContainsFunc(f.exceptions, matches)
}
