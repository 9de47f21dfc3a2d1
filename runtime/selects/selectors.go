package selects

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Part is one place where an object holds selectors.
type Part[R client.Object] struct {
	When object.Tests[R]
	// All stands for one selector that matches everything. Otherwise Selectors returns them as they are written.
	All       bool
	Selectors func(R) []metav1.LabelSelector
}

// AppendLabelMap appends the selector that a plain map stands for. An empty map selects nothing, as a Service's does.
func AppendLabelMap[M ~map[K]V, K, V ~string](selectors []metav1.LabelSelector, labels M) []metav1.LabelSelector {
	if len(labels) == 0 {
		return selectors
	}
	return append(selectors, metav1.LabelSelector{MatchLabels: PlainLabels(labels)})
}

// PlainLabels converts a map of any string types.
func PlainLabels[M ~map[K]V, K, V ~string](labels M) map[string]string {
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

// parsed holds each valid selector by its encoding. logged holds each invalid one that was logged, with where it stands.
var parsed, logged = lru.New(1 << 15), lru.New(1 << 13)

// parse returns nil for an invalid selector. It logs that once for each relation and subject.
func parse(relation string, subject client.Object, written metav1.LabelSelector) labels.Selector {
	encoded, _ := written.Marshal() // It holds only strings.
	if selector, known := parsed.Get(string(encoded)); known {
		return selector.(labels.Selector)
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err == nil {
		parsed.Add(string(encoded), selector)
		return selector
	}
	key := client.ObjectKeyFromObject(subject)
	digest := sha256.Sum256(fmt.Append(encoded, relation, key, subject.GetUID()))
	if _, known := logged.Get(digest); !known {
		logged.Add(digest, true)
		object.Log(context.Background()).Error(err, "A label selector is invalid, so it selects nothing", "relation", relation, "object", key)
	}
	return nil
}
