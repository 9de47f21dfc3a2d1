package rawjson_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/predicategen/predicate-gen/runtime/rawjson"
)

func ExampleEqual() {
	fmt.Println(rawjson.Equal([]byte(`{"a": 1.50, "b": []}`), []byte(`{"b":[],"a":15e-1}`)))
	// Output: true
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`100`, `1E+2`}:                          true,
		{`-0.0`, `0e5`}:                          true,
		{`"\u0061"`, `"a"`}:                      true,
		{`not JSON`, `not JSON`}:                 true,
		{`1e999999999`, `10e999999998`}:          true,
		{`9007199254740992`, `9007199254740993`}: false,
		{`1`, `-1`}:                              false,
		{`1`, `"1e0"`}:                           false,
		{`[1,2]`, `[2,1]`}:                       false,
		{`[]`, `{}`}:                             false,
		{`[]`, `null`}:                           false,
		{`{"a":null}`, `{}`}:                     false,
		{`{"a":1,"a":2}`, `{"a":2}`}:             false,
		{`"\ud800"`, `"\ud801"`}:                 false,
		{`1 2`, `1 3`}:                           false,
	} {
		a, b := []byte(pair[0]), []byte(pair[1])
		if rawjson.Equal(a, b) != want || rawjson.Equal(b, a) != want {
			t.Errorf("%s and %s: want %t", a, b, want)
		}
	}
}

func TestAnExtensionsObjectCountsOnlyWithoutBytes(t *testing.T) {
	a, b := &runtime.RawExtension{Object: &runtime.Unknown{ContentType: "a"}}, &runtime.RawExtension{Object: &runtime.Unknown{ContentType: "b"}}
	if rawjson.EqualExtension(a, b) {
		t.Error("two objects are equal")
	}
	if a.Raw, b.Raw = []byte(`{}`), []byte(`{ }`); !rawjson.EqualExtension(a, b) {
		t.Error("one document differs from itself")
	}
}
