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
	{`.spec.a-b`, `spec.a-b`, Path{{Field, "spec", "", 1}, {Field, "a-b", "", 6}}},
	{`$ref[*].größe`, `$ref[*].größe`, Path{{Field, "$ref", "", 0}, {Each, "", "", 4}, {Field, "größe", "", 8}}},
	{`data["tls.crt"]`, `data["tls.crt"]`, Path{{Field, "data", "", 0}, {Key, "", "tls.crt", 4}}},
	{"a[`\"]`][\"\"]", `a["\"]"][""]`, Path{{Field, "a", "", 0}, {Key, "", `"]`, 1}, {Key, "", "", 7}}},
	{`a["example.com/*"]`, `a["example.com/*"]`, Path{{Field, "a", "", 0}, {KeyPrefix, "", "example.com/", 1}}},
	{`a[type="Ready"]`, `a[type=Ready]`, Path{{Field, "a", "", 0}, {Selector, "type", "Ready", 1}}},
	{`a[type="x y"]`, `a[type="x y"]`, Path{{Field, "a", "", 0}, {Selector, "type", "x y", 1}}},
	{`a[example.com/Ready]`, `a[example.com/Ready]`, Path{{Field, "a", "", 0}, {ShortSelector, "", "example.com/Ready", 1}}},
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
	return a.Kind == b.Kind && a.Name == b.Name && a.Value == b.Value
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
