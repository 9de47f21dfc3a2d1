package selects

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The index holds a selector under the labels that it requires, in the order of their names:
//
//	app=shop,tier=web     the selector requires these values; In gives one such key for each value
//	app                   it requires no value, but this label must exist
//	*                     it requires no label, so it has to be tested for every object
//
// So selectors that share one label, such as the name of their operator, and differ in another
// are told apart. An object is looked up only by the sets of names that some selector has used.
const (
	unindexedKey = "*"
	// Requirements that would make one selector's keys longer or more than this are only tested.
	maxKeyLabels = 8
	maxKeys      = 32
)

// usedNames is a Bloom filter of the names in each index's keys, such as "app,tier" for
// app=shop,tier=web, and of their beginnings, such as "app,". A wrong yes costs one lookup.
// The index function fills it, so it is complete before the cache holds the selector.
var usedNames [1 << 18]atomic.Bool

var seed = maphash.MakeSeed()

func isUsed(indexName, names string) *atomic.Bool {
	return &usedNames[(maphash.String(seed, indexName)^maphash.String(seed, names))%uint64(len(usedNames))]
}

// appendKeys appends the index keys of a valid selector. A cache
// computes them again to remove them, so they must not depend on a map's order.
func appendKeys(keys []string, indexName string, selector metav1.LabelSelector) []string {
	var names []string
	values, fallback := map[string][]string{}, unindexedKey
	for name, value := range selector.MatchLabels {
		names, values[name] = append(names, name), []string{value}
	}
	for _, expression := range selector.MatchExpressions {
		if expression.Operator == metav1.LabelSelectorOpExists {
			fallback = expression.Key
		} else if expression.Operator == metav1.LabelSelectorOpIn && values[expression.Key] == nil {
			names, values[expression.Key] = append(names, expression.Key), expression.Values
		}
	}
	if len(names) == 0 {
		isUsed(indexName, fallback+"?").Store(true)
		return append(keys, fallback)
	}

	slices.Sort(names)
	paths, used, separator := []string{""}, "", ""
	for i, name := range names[:min(len(names), maxKeyLabels)] {
		if i > 0 && len(values[name]) > 1 && len(paths)*len(values[name]) > maxKeys {
			continue
		}
		var longer []string
		for _, path := range paths {
			for _, value := range values[name] {
				longer = append(longer, path+separator+name+"="+value)
			}
		}
		isUsed(indexName, used+separator).Store(true)
		paths, used, separator = longer, used+separator+name, ","
	}
	isUsed(indexName, used).Store(true)
	return append(keys, paths...)
}

// eachKeyFor visits the keys of the selectors that may match some labels.
func eachKeyFor(indexName string, set map[string]string, visit func(key string)) {
	visit(unindexedKey) // This comes first, because a fake client calls the index function only in a List.
	names := make([]string, 0, len(set))
	for name := range set {
		if names = append(names, name); isUsed(indexName, name+"?").Load() {
			visit(name)
		}
	}
	slices.Sort(names)

	var follow func(path, used string, later []string)
	follow = func(path, used string, later []string) {
		for i, name := range later {
			if isUsed(indexName, used+name).Load() {
				visit(path + name + "=" + set[name])
			}
			if isUsed(indexName, used+name+",").Load() {
				follow(path+name+"="+set[name]+",", used+name+",", later[i+1:])
			}
		}
	}
	follow("", "", names)
}
