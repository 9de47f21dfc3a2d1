package selects

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestSelectorsCompareInAnyOrder(t *testing.T) {
	spelled := func(values string) (selectors []metav1.LabelSelector) {
		for _, value := range values {
			selectors = AppendLabelMap(selectors, map[string]string{"app": string(value)})
		}
		return selectors
	}
	for other, same := range map[string]bool{"aabc": true, "cbaa": true, "abca": true, "abbc": false, "abc": false, "aabd": false} {
		if sameSelectors(spelled("aabc"), spelled(other)) != same {
			t.Errorf("aabc and %s: want %t", other, same)
		}
	}
}

func TestASelectorHasFewIndexKeys(t *testing.T) {
	var selector metav1.LabelSelector
	for i := range 100 {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: fmt.Sprint("k", i), Operator: metav1.LabelSelectorOpIn, Values: []string{"a", "b", "c"}})
	}
	if keys := appendKeys(nil, "index", selector); len(keys) > maxKeys {
		t.Errorf("got %d keys", len(keys))
	}
}
