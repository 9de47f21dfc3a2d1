package support

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// indexKeyOf is the key under which an index holds the objects that point at another.
func indexKeyOf(key types.NamespacedName) string {
	if key.Namespace == "" {
		return key.Name
	}
	return key.Namespace + "/" + key.Name
}

func compareKeys(a, b types.NamespacedName) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func sortObjects[T client.Object](items []T) {
	slices.SortFunc(items, func(a, b T) int {
		return compareKeys(client.ObjectKeyFromObject(a), client.ObjectKeyFromObject(b))
	})
}

// withoutRepeats keeps the first of each value, in place and in linear time.
func withoutRepeats[V comparable](values []V) []V {
	const searchUpTo = 16 // A map costs more than a search among so few.
	var seen map[V]bool
	if len(values) > searchUpTo {
		seen = make(map[V]bool, len(values))
	}
	kept := values[:0]
	for _, value := range values {
		if seen[value] || seen == nil && slices.Contains(kept, value) {
			continue
		}
		if kept = append(kept, value); seen != nil {
			seen[value] = true
		}
	}
	return kept
}
