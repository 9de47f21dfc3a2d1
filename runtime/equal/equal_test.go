package equal_test

import (
	"fmt"
	"math"
	"testing"

	"k8s.io/utils/ptr"

	"github.com/predicategen/predicate-gen/runtime/equal"
)

func ExampleList() {
	fmt.Println(equal.List(nil, []int{}, ptr.Equal), equal.List([]int{1, 2}, []int{2, 1}, ptr.Equal))
	// Output: true false
}

func TestComparisons(t *testing.T) {
	zero, one, alsoOne := 0, 1, 1
	same := ptr.Equal[int]
	for name, test := range map[string]struct{ got, want bool }{
		"NaN":                    {equal.Float(math.NaN(), math.NaN()), true},
		"NaN and zero":           {equal.Float(math.NaN(), 0), false},
		"pointers to one value":  {equal.Optional(&one, &alsoOne, same), true},
		"nil and zero":           {equal.Optional(nil, &zero, same) || equal.Optional(&zero, nil, same), false},
		"nil and nil":            {equal.Optional(nil, nil, same), true},
		"a nil and empty list":   {equal.List(nil, []int{}, same), true},
		"another order":          {equal.List([]int{1, 2}, []int{2, 1}, same), false},
		"a longer list":          {equal.List([]int{1}, []int{1, 1}, same), false},
		"a missing key and zero": {equal.Entry(map[int]int{1: 0}, nil, 1, equal.Value[int]), false},
		"another key":            {equal.Entry(map[int]int{2: 1}, nil, 1, equal.Value[int]), true},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %t", name, test.got)
		}
	}
}
