package support

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An index of selectors is a tree of the labels that they require, in the order of their names:
//
//	app=shop,tier=web     the selector requires these values; In gives one such key for each value
//	app=shop,*            a key that starts with app=shop leads to the selector
//	app                   it requires no value, but this label must exist
//	*                     it requires no label, so it has to be tested for every object
//
// An object follows only the branches that its labels spell. So selectors that share
// one label, such as the name of their operator, and differ in another are told apart.
const (
	selectorBranchSuffix = ",*"
	unindexedSelectorKey = "*"
	// Requirements that would make one selector's keys longer or more than this are only tested.
	maxSelectorKeyLabels = 8
	maxSelectorKeys      = 32
)

// appendSelectorKeys appends the index keys of a valid selector. A cache
// computes them again to remove them, so they must not depend on a map's order.
func appendSelectorKeys(keys []string, selector metav1.LabelSelector) []string {
	var names []string
	values, fallback := map[string][]string{}, unindexedSelectorKey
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
		return append(keys, fallback)
	}

	slices.Sort(names)
	paths, separator := []string{""}, ""
	for i, name := range names[:min(len(names), maxSelectorKeyLabels)] {
		if i > 0 && len(values[name]) > 1 && len(paths)*len(values[name]) > maxSelectorKeys {
			continue
		}
		var longer []string
		for _, path := range paths {
			for _, value := range values[name] {
				key := path + separator + name + "=" + value
				longer, keys = append(longer, key), append(keys, key+selectorBranchSuffix)
			}
		}
		paths, separator = longer, ","
	}
	return append(keys, paths...)
}

// selectorKeysFor returns the keys of the selectors that may match some labels.
// isUsed reports whether the index holds anything under a key.
func selectorKeysFor(labels map[string]string, isUsed func(key string) bool) []string {
	names := make([]string, 0, len(labels))
	for name := range labels {
		names = append(names, name)
	}
	slices.Sort(names)
	keys := append([]string{unindexedSelectorKey}, names...)

	var follow func(path string, rest []string)
	follow = func(path string, rest []string) {
		for i, name := range rest {
			if key := path + name + "=" + labels[name]; isUsed(key + selectorBranchSuffix) {
				keys = append(keys, key)
				follow(key+",", rest[i+1:])
			}
		}
	}
	follow("", names)
	return keys
}
