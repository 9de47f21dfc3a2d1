package equal_test

import (
	"fmt"
	"math"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/predicategen/predicate-gen/runtime/equal"
)

func ExampleQuantity() {
	fmt.Println(equal.Quantity(resource.MustParse("1Gi"), resource.MustParse("1024Mi")))
	fmt.Println(equal.Quantity(resource.MustParse("1Gi"), resource.MustParse("1G")))
	// Output:
	// true
	// false
}

func TestQuantityAgreesWithCmp(t *testing.T) {
	amounts := []string{"0", "0m", "1", "1000m", "-1", "1e3", "1k", "1Ki", "1024", "0.5", "500m", "1n", "8Ei", "12345678901234567890123", "12345678901234567890124"}
	for _, textA := range amounts {
		for _, textB := range amounts {
			a, b := resource.MustParse(textA), resource.MustParse(textB)
			got := equal.Quantity(a, b)
			if want := a.Cmp(b) == 0; got != want {
				t.Errorf("%s and %s: got %t", textA, textB, got)
			}
		}
	}
}

func TestComparisons(t *testing.T) {
	type amounts = map[string]resource.Quantity
	zero, one, alsoOne, amount := 0, 1, 1, resource.MustParse
	same := equal.Pointer[int]
	for name, test := range map[string]struct{ got, want bool }{
		"NaN":                    {equal.Float(math.NaN(), math.NaN()), true},
		"NaN and zero":           {equal.Float(math.NaN(), 0), false},
		"pointers to one value":  {equal.Pointer(&one, &alsoOne), true},
		"nil and zero":           {equal.Pointer(nil, &zero) || equal.Optional(&zero, nil, same), false},
		"nil and nil":            {equal.Optional(nil, nil, same), true},
		"a nil and empty list":   {equal.List(nil, []int{}, same), true},
		"another order":          {equal.List([]int{1, 2}, []int{2, 1}, same), false},
		"a longer list":          {equal.List([]int{1}, []int{1, 1}, same), false},
		"a missing key and zero": {equal.Entry(map[int]int{1: 0}, nil, 1, equal.Value[int]), false},
		"another key":            {equal.Entry(map[int]int{2: 1}, nil, 1, equal.Value[int]), true},
		"amounts respelled":      {equal.Quantities(amounts{"cpu": amount("1")}, amounts{"cpu": amount("1000m")}), true},
		"a third resource":       {equal.Quantities(amounts{"cpu": amount("1"), "gpu": amount("1")}, amounts{"cpu": amount("1"), "gpu": amount("2")}), false},
		"zeros of other keys":    {equal.Quantities(amounts{"cpu": {}}, amounts{"memory": {}}), false},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %t", name, test.got)
		}
	}
}
