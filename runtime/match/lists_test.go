package match_test

import (
	"testing"

	"k8s.io/utils/ptr"

	"github.com/predicategen/predicate-gen/runtime/match"
)

func TestListsInOrder(t *testing.T) {
	same, isOdd := ptr.Equal[int], func(n *int) bool { return *n%2 == 1 }
	for name, test := range map[string]struct{ got, want bool }{
		"a longer list":          {match.ByPosition(1, 2, func(int) bool { return true }), false},
		"the last position":      {match.ByPosition(3, 3, func(i int) bool { return i < 2 }), false},
		"items not selected":     {match.Selected([]int{2, 1, 3}, []int{1, 4, 3, 6}, isOdd, same), true},
		"one more selected item": {match.Selected([]int{1, 2}, []int{1, 2, 3}, isOdd, same), false},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %t", name, test.got)
		}
	}
}
