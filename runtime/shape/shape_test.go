package shape_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/predicategen/predicate-gen/runtime/shape"
)

func ExamplePathOf() {
	type Spec struct {
		Image string `json:"image,omitempty"`
		Tier  string `json:"example.com/tier"`
		Cache string `json:"-"`
	}
	for _, field := range shape.APIFields(reflect.TypeFor[Spec]()) {
		fmt.Println(shape.PathOf("spec", field))
	}
	// Output:
	// spec.image
	// spec["example.com/tier"]
}

type (
	inline       struct{ Inner string }
	Named        struct{ Part string }
	Text         string
	boxed[V any] struct{ Value V }
)

func TestNamesAreThoseOfEncodingJSON(t *testing.T) {
	value := struct {
		inline
		Named `json:"named"`
		Text
		Plain   string
		Options string `json:",omitempty"`
		Invalid string `json:"a'b"` //nolint:staticcheck // It is malformed on purpose.
		Skipped string `json:"-"`
		hidden  string
	}{Options: "set", hidden: "set"}
	text, err := json.Marshal(value)
	var members map[string]json.RawMessage
	if err != nil || json.Unmarshal(text, &members) != nil {
		t.Fatal(err, text)
	}
	var names []string
	for _, field := range shape.APIFields(reflect.TypeOf(value)) {
		name, _ := shape.JSONName(field)
		if name == "" {
			name, _ = shape.JSONName(field.Type.Field(0))
		}
		if names = append(names, name); members[name] == nil {
			t.Errorf("%s has no %s", text, name)
		}
	}
	if len(names) != len(members) {
		t.Errorf("got %q for %s", names, text)
	}
}

type marshaled struct{ Field string }

func (marshaled) MarshalText() ([]byte, error) { return nil, nil }

type message struct{ marshaled }

func (*message) ProtoReflect() {}

func TestHiddenState(t *testing.T) {
	for value, want := range map[any][]bool{Named{}: {false, true}, time.Time{}: {true, false}, marshaled{}: {true, false}, message{}: {false, false}} {
		if got := []bool{shape.HasHiddenState(reflect.TypeOf(value)), shape.HasPlainFields(reflect.TypeOf(value))}; !slices.Equal(got, want) {
			t.Errorf("%T has hidden state, and plain fields: got %v, want %v", value, got, want)
		}
	}
}

func TestFieldOrZeroStopsAtNil(t *testing.T) {
	type outer struct{ *Named }
	if got := shape.FieldOrZero(reflect.ValueOf(&outer{&Named{"a"}}), "Part"); got.String() != "a" {
		t.Errorf("got %v", got)
	}
	for _, value := range []any{nil, (*outer)(nil), outer{}, inline{}, 1} {
		if got := shape.FieldOrZero(reflect.ValueOf(value), "Part"); got.IsValid() {
			t.Errorf("got %v of %#v", got, value)
		}
	}
}

func TestLayoutNames(t *testing.T) {
	const here = "github.com/predicategen/predicate-gen/runtime/shape_test."
	for value, want := range map[any]string{Named{}: here + "Named", boxed[time.Time]{}: here + "boxed", struct{}{}: "place"} {
		if got := shape.LayoutName(reflect.TypeOf(value), "place"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
