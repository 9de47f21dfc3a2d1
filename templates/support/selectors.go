package support

//support:needs fieldtests recentset

import (
	"crypto/sha256"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// selectorPart is one place where an object holds selectors.
type selectorPart[R client.Object] struct {
	when fieldTests[R]
	// all stands for one selector that matches everything. Otherwise selectors returns them as they are written.
	all       bool
	selectors func(R) []metav1.LabelSelector
}

// appendLabelMap appends the selector that a plain map stands for. An empty map selects nothing, as a Service's does.
func appendLabelMap[M ~map[K]V, K, V ~string](selectors []metav1.LabelSelector, labels M) []metav1.LabelSelector {
	if len(labels) == 0 {
		return selectors
	}
	return append(selectors, metav1.LabelSelector{MatchLabels: plainLabels(labels)})
}

func plainLabels[M ~map[K]V, K, V ~string](labels M) map[string]string {
	plain := make(map[string]string, len(labels))
	for key, value := range labels {
		plain[string(key)] = string(value)
	}
	return plain
}

// sameSelectors compares in any order, because selectors that stand in a map have none.
func sameSelectors(a, b []metav1.LabelSelector) bool {
	if len(a) != len(b) {
		return false
	}
	unmatched := slices.Clone(b)
	for _, selector := range a {
		at := slices.IndexFunc(unmatched, func(other metav1.LabelSelector) bool { return reflect.DeepEqual(selector, other) })
		if at < 0 {
			return false
		}
		unmatched[at] = unmatched[0]
		unmatched = unmatched[1:]
	}
	return true
}

// loggedSelectors holds a digest of each invalid selector that was logged, and of where it stands.
var loggedSelectors struct {
	sync.Mutex
	recentSet[[sha256.Size]byte]
}

// parseSelector returns nil for an invalid selector. It logs that once for each relation and subject.
func parseSelector(relation string, subject client.Object, written metav1.LabelSelector) k8slabels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err == nil {
		return selector
	}
	key := client.ObjectKeyFromObject(subject)
	digest := sha256.Sum256([]byte(relation + " " + key.String() + " " + string(subject.GetUID()) + " " + written.String()))
	loggedSelectors.Lock()
	isNew := !loggedSelectors.has(digest)
	loggedSelectors.add(digest)
	loggedSelectors.Unlock()
	if isNew {
		logf.Log.WithName("predicate-gen").Error(err, "A label selector is invalid, so it selects nothing", "relation", relation, "object", key)
	}
	return nil
}
