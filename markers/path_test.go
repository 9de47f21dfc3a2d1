package markers

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

var validPaths = []struct {
	text, canonical string
	want            Path
}{
	{`*`, `*`, Path{}},
	{`.spec.a-b`, `spec.a-b`, Path{{Field, "spec", "", 1, false}, {Field, "a-b", "", 6, false}}},
	{`$ref[*].größe`, `$ref[*].größe`, Path{{Field, "$ref", "", 0, false}, {Each, "", "", 4, false}, {Field, "größe", "", 8, false}}},
	{`data["tls.crt"]`, `data["tls.crt"]`, Path{{Field, "data", "", 0, false}, {Key, "", "tls.crt", 4, false}}},
	{"a[`\"]`][\"\"]", `a["\"]"][""]`, Path{{Field, "a", "", 0, false}, {Key, "", `"]`, 1, false}, {Key, "", "", 7, false}}},
	{`a["example.com/*"]`, `a["example.com/*"]`, Path{{Field, "a", "", 0, false}, {KeyPrefix, "", "example.com/", 1, false}}},
	{`a[type="Ready"]`, `a[type=Ready]`, Path{{Field, "a", "", 0, false}, {Selector, "type", "Ready", 1, false}}},
	{`a[type="x y"]`, `a[type="x y"]`, Path{{Field, "a", "", 0, false}, {Selector, "type", "x y", 1, false}}},
	{`a[example.com/Ready]`, `a[example.com/Ready]`, Path{{Field, "a", "", 0, false}, {ShortSelector, "", "example.com/Ready", 1, false}}},
	{`a[$core/v1.K]`, `a[$core/v1.K]`, Path{{Field, "a", "", 0, false}, {ShortSelector, "", "$core/v1.K", 1, true}}},
	{`a[$K*]`, `a[$K*]`, Path{{Field, "a", "", 0, false}, {KeyPrefix, "", "$K", 1, true}}},
	{`a[$ref=$K]`, `a[$ref=$K]`, Path{{Field, "a", "", 0, false}, {Selector, "$ref", "$K", 1, true}}},
	{`a[b="$K"]["$K"]`, `a[b="$K"]["$K"]`, Path{{Field, "a", "", 0, false}, {Selector, "b", "$K", 1, false}, {Key, "", "$K", 9, false}}},
}

var invalidPaths = []struct{ text, want string }{
	{`^`, `expected a field's JSON name`},
	{`spec.^`, `expected a field's JSON name`},
	{`spec.^*`, `name the struct`},
	{`spec.^.a`, `expected a field's JSON name`},
	{`^[*]`, `expected a field's JSON name`},
	{`a[^]`, `brackets hold`},
	{`a[*^`, `end with ]`},
	{`a[^"b]`, `brackets hold`},
	{`a[^"*b"]`, `only at its end`},
	{`a[type^==b]`, `one =`},
	{`a[type=^]`, `expected a value`},
	{`a[*]^b`, `a path continues with`},
	{`a^==b`, `a path continues with`},
	{strings.Repeat("a.", MaxPathSegments) + "^a", `more than 32 segments`},
}

func TestParsePath(t *testing.T) {
	for _, test := range validPaths {
		if got, err := ParsePath(test.text); err != nil || !reflect.DeepEqual(got, test.want) || got.String() != test.canonical {
			t.Errorf("%s: got %#v, %v; want %s", test.text, got, err, test.canonical)
		}
	}
	if _, err := ParsePath(strings.Repeat(".a", MaxPathSegments)); err != nil {
		t.Errorf("the longest path: %v", err)
	}
	for _, test := range invalidPaths {
		text, _ := pointedAt(test.text)
		_, err := ParsePath(text)
		checkError(t, test.text, test.want, err)
	}
}

func sameSegment(a, b Segment) bool {
	return a.Kind == b.Kind && a.Name == b.Name && a.Value == b.Value && a.Constant == b.Constant
}

func FuzzParsePath(f *testing.F) {
	for _, test := range validPaths {
		f.Add(test.text)
	}
	for _, test := range invalidPaths {
		text, _ := pointedAt(test.text)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := ParsePath(text)
		if err != nil {
			checkOffset(t, text, err.Offset)
			return
		}
		for _, segment := range path {
			checkOffset(t, text, segment.Offset)
		}
		if again, err := ParsePath(path.String()); err != nil || !slices.EqualFunc(again, path, sameSegment) {
			t.Fatalf("%q prints as %q, which parses as %#v, %v", text, path, again, err)
		}
	})
}
