package quantity_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/predicategen/predicate-gen/runtime/quantity"
)

func ExampleEqual() {
	fmt.Println(quantity.Equal(resource.MustParse("1Gi"), resource.MustParse("1024Mi")))
	fmt.Println(quantity.Equal(resource.MustParse("1Gi"), resource.MustParse("1G")))
	// Output:
	// true
	// false
}

func TestEqualAgreesWithCmp(t *testing.T) {
	amounts := []string{"0", "0m", "1", "1000m", "-1", "1e3", "1k", "1Ki", "1024", "0.5", "500m", "1n", "8Ei", "12345678901234567890123", "12345678901234567890124"}
	for _, textA := range amounts {
		for _, textB := range amounts {
			a, b := resource.MustParse(textA), resource.MustParse(textB)
			got := quantity.Equal(a, b)
			if want := a.Cmp(b) == 0; got != want {
				t.Errorf("%s and %s: got %t", textA, textB, got)
			}
		}
	}
}

func TestEqualLists(t *testing.T) {
	type amounts = map[string]resource.Quantity
	amount := resource.MustParse
	for name, test := range map[string]struct{ got, want bool }{
		"amounts respelled":   {quantity.EqualLists(amounts{"cpu": amount("1")}, amounts{"cpu": amount("1000m")}), true},
		"a third resource":    {quantity.EqualLists(amounts{"cpu": amount("1"), "gpu": amount("1")}, amounts{"cpu": amount("1"), "gpu": amount("2")}), false},
		"zeros of other keys": {quantity.EqualLists(amounts{"cpu": {}}, amounts{"memory": {}}), false},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %t", name, test.got)
		}
	}
}
