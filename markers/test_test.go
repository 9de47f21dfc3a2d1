package markers

import (
	"slices"
	"testing"
)

var validTests = []struct {
	text, canonical string
	op              Op
	negated         bool
	values          []Value
}{
	{`a`, `a`, NonZero, false, nil},
	{`!.a`, `!a`, NonZero, true, nil},
	{`a["k"]?`, `a["k"]?`, Present, false, nil},
	{`!a?`, `!a?`, Present, true, nil},
	{`a==-1.5`, `a==-1.5`, Equals, false, []Value{{"-1.5", 3, false}}},
	{`a!=b|"c"|""`, `a!=b|c|""`, Equals, true, []Value{{"b", 3, false}, {"c", 5, false}, {"", 9, false}}},
	{`a[k=v].b=="x|y"`, `a[k=v].b=="x|y"`, Equals, false, []Value{{"x|y", 10, false}}},
	{`a=="http://x"`, `a=="http://x"`, Equals, false, []Value{{"http://x", 3, false}}},
	{`a==$K|"$K"|a$`, `a==$K|"$K"|a$`, Equals, false, []Value{{"$K", 3, true}, {"$K", 6, false}, {"a$", 11, false}}},
}

var invalidTests = []struct{ text, want string }{
	{`!^`, `expected a field's JSON name`},
	{`!^!a`, `expected a field's JSON name`},
	{`^*`, `expected a field's JSON name`},
	{`a^=b`, `write a==b`},
	{`^!a==b`, `! does not go with`},
	{`a==^`, `expected a value`},
	{`a==b|^`, `expected a value`},
	{`a==^"b`, `no closing quote`},
	{`a^>1`, `a test is PATH`},
	{`a?^==b`, `a test is PATH`},
	{`a==b^&&c`, `a test is PATH`},
}

func TestParseTest(t *testing.T) {
	for _, test := range validTests {
		got, err := ParseTest(test.text)
		if err != nil || got.Op != test.op || got.Negated != test.negated || !slices.Equal(got.Values, test.values) || got.String() != test.canonical {
			t.Errorf("%s: got %#v, %v; want %+v", test.text, got, err, test)
		}
	}
	for _, test := range invalidTests {
		text, _ := pointedAt(test.text)
		_, err := ParseTest(text)
		checkError(t, test.text, test.want, err)
	}
}

func FuzzParseTest(f *testing.F) {
	for _, test := range validTests {
		f.Add(test.text)
	}
	for _, test := range invalidTests {
		text, _ := pointedAt(test.text)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		test, err := ParseTest(text)
		if err != nil {
			checkOffset(t, text, err.Offset)
			return
		}
		for _, value := range test.Values {
			checkOffset(t, text, value.Offset)
		}
		again, err := ParseTest(test.String())
		if err != nil || again.Op != test.Op || again.Negated != test.Negated || !slices.EqualFunc(again.Path, test.Path, sameSegment) ||
			!slices.EqualFunc(again.Values, test.Values, func(a, b Value) bool { return a.Text == b.Text && a.Constant == b.Constant }) {
			t.Fatalf("%q prints as %q, which parses as %#v, %v", text, test, again, err)
		}
	})
}
