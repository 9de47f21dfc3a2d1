package support

//support:needs compare

import (
	"slices"
	"strings"
)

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
