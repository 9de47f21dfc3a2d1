package analyze

import (
	"reflect"
	"testing"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func TestCanonicalText(t *testing.T) {
	parts := []plan.IndexPart{{Path: "spec.image", Steps: []plan.Step{{Name: "Spec"}, {Name: "Image"}}, Key: plan.String}}
	const want = `[{"Path":"spec.image","Steps":[{"Kind":0,"Name":"Spec","Var":"","Match":null,"Known":false},` +
		`{"Kind":0,"Name":"Image","Var":"","Match":null,"Known":false}],"Key":1,"When":null,"KeepEmpty":false}]`
	if got := canonicalList(parts, canonicalPart); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := nameOfIndex("Image", parts); got != "predicate-gen/by/Image/42a0278d4eeb" {
		t.Errorf("the name is %s", got)
	}
	if got := canonicalObject(ifSet("A", literal(false)), ifSet("B", literal("b")), ifSet("C", literal(""))); got != `{"B":"b"}` {
		t.Errorf("with unset keys: %s", got)
	}
}

// TestCanonicalTextHoldsEveryField fails when the plan gains a field that could give two definitions one name.
func TestCanonicalTextHoldsEveryField(t *testing.T) {
	checkEveryField(t, canonicalPart)
	checkEveryField(t, canonicalSite)
	checkEveryField(t, canonicalFilter)
	checkEveryField(t, canonicalOuterText)
	checkEveryField(t, canonicalText)
	checkEveryField(t, canonicalStep)
	checkEveryField(t, canonicalTest)
}

func checkEveryField[T any](t *testing.T, spell func(T) string) {
	t.Helper()
	for field := range reflect.TypeFor[T]().Fields() {
		var zero, changed T
		makeNonZero(reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index))
		if spell(zero) == spell(changed) {
			t.Errorf("%T.%s does not count towards an index's name; add it with ifSet in indexname.go", zero, field.Name)
		}
	}
}

func makeNonZero(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		makeNonZero(value.Field(0))
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
	case reflect.String:
		value.SetString("a")
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.SetInt(1)
	}
}
