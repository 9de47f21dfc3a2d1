package apitype

import (
	"encoding/json"
	"go/token"
	"go/types"
	"maps"
	"math/rand/v2"
	"reflect"
	"testing"
)

// twinStruct is one struct type, as reflection and as go/types see it.
type twinStruct struct {
	value  reflect.Type
	source types.Type
}

// randomStruct has fields with few names, and embeds some of the earlier structs.
func randomStruct(random *rand.Rand, earlier []twinStruct) twinStruct {
	var fields []reflect.StructField
	var vars []*types.Var
	var tags []string
	for _, at := range random.Perm(4)[:1+random.IntN(3)] {
		field := reflect.StructField{Name: string(rune('A' + at)), Type: reflect.TypeFor[string]()}
		field.Tag = []reflect.StructTag{"", "", `json:"A"`, `json:"B,omitempty"`, `json:"a"`, `json:"-"`, `json:"-,"`, `json:"A'"`}[random.IntN(8)]
		var source types.Type = types.Typ[types.String]
		if len(earlier) > 0 && random.IntN(2) == 0 {
			inner := earlier[random.IntN(len(earlier))]
			field.Anonymous, field.Type, source = true, inner.value, inner.source
			field.Tag = []reflect.StructTag{"", `json:",inline"`, `json:"-"`}[random.IntN(3)]
			if random.IntN(2) == 0 {
				field.Type, source = reflect.PointerTo(field.Type), types.NewPointer(source)
			}
		}
		fields, tags = append(fields, field), append(tags, string(field.Tag))
		vars = append(vars, types.NewField(token.NoPos, nil, field.Name, source, field.Anonymous))
	}
	return twinStruct{reflect.StructOf(fields), types.NewStruct(vars, tags)}
}

// fillWithSelectors sets each string to the Go names that lead to it.
func fillWithSelectors(value reflect.Value, selector string) {
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillWithSelectors(value.Elem(), selector)
	case reflect.Struct:
		for field, inner := range value.Fields() {
			fillWithSelectors(inner, selector+"."+field.Name)
		}
	default:
		value.SetString(selector[1:])
	}
}

func TestJSONFieldsAreThoseOfEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 5))
	ambiguities := 0
	for range 1000 {
		var structs []twinStruct
		for range 5 {
			structs = append(structs, randomStruct(random, structs))
		}
		outer := structs[len(structs)-1]
		value := reflect.New(outer.value)
		fillWithSelectors(value.Elem(), "")
		encoded, err := json.Marshal(value.Interface())
		if err != nil {
			t.Fatal(err)
		}
		got, want := map[string]string{}, map[string]string{}
		if err := json.Unmarshal(encoded, &want); err != nil {
			t.Fatal(err)
		}
		fields, ambiguous := jsonFields(outer.source)
		for _, field := range fields {
			got[field.name] = field.selector()
		}
		if ambiguities += len(ambiguous); !maps.Equal(got, want) {
			t.Fatalf("%s:\ngot  %v\nwant %v", outer.value, got, want)
		}
	}
	if ambiguities == 0 {
		t.Error("no struct had two fields of one name")
	}
}
