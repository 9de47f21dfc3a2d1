package markers

import (
	"strings"
	"testing"
)

func TestSuggest(t *testing.T) {
	for _, test := range []struct{ word, candidates, want string }{
		{"replcas", "image replicas", `did you mean "replicas"?`},
		{"Spec", "specs spec", `did you mean "spec"?`},
		{"X", "y x", `did you mean "x"?`},
		{"x", "y z", "choose from y, z"},
		{"", "y z", "choose from y, z"},
		{"other", "", "there are none"},
		{"other", "a b c d e f g h i j k l m n", "choose from a, b, c, d, e, f, g, h, i, j, k, l and 2 more"},
	} {
		if got := Suggest(test.word, strings.Fields(test.candidates)); got != test.want {
			t.Errorf("%q among %s: got %q, want %q", test.word, test.candidates, got, test.want)
		}
	}
}
