package markers

import (
	"slices"
	"testing"
)

func TestTypeNamesHoldConstantsAndFunctions(t *testing.T) {
	for text, want := range map[string][]TypeName{
		`+kube:predicate:fields={a[$A],a["$Text"],a[$B*],*},only=a[b=$C]==$core/v1.D|"$Text"|$5`: {{"", "A"}, {"", "B"}, {"k8s.io/api/core/v1", "D"}, {"", "C"}},
		`+kube:index:func=example.com/op.Keys,when=!a[$A]?`:                                      {{"example.com/op", "Keys"}, {"", "A"}},
	} {
		marker, errs := Parse(text)
		if errs != nil {
			t.Fatal(errs)
		}
		if got := marker.TypeNames(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
