package apitype

import (
	"go/token"
	"go/types"
	"maps"
	"testing"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// The types are declared as Go 1.27 has them, so that the test needs no such toolchain.
func TestRawMessageKeepsItsNameAsAnAlias(t *testing.T) {
	name := func(importPath, pkg, name string) *types.TypeName {
		return types.NewTypeName(token.NoPos, types.NewPackage(importPath, pkg), name, nil)
	}
	value := types.NewNamed(name("encoding/json/jsontext", "jsontext", "Value"), types.NewSlice(types.Typ[types.Byte]), nil)
	rawMessage := types.NewAlias(name("encoding/json", "json", "RawMessage"), value)
	for _, written := range []types.Type{rawMessage, types.NewAlias(name("example.com/api", "api", "Raw"), rawMessage)} {
		list := NewModel(nil).Of(types.NewSlice(written))
		speller := Speller{From: "example.com/watches", Imports: map[string]string{}}
		for _, item := range []*plan.Type{speller.Spell(list).Elem, speller.Spell(list.Elem)} {
			if item.ImportPath != "encoding/json" || item.Name != "RawMessage" {
				t.Errorf("%s is spelled %s.%s", written, item.ImportPath, item.Name)
			}
		}
		if !maps.Equal(speller.Imports, map[string]string{"encoding/json": "json"}) {
			t.Errorf("%s imports %v", written, speller.Imports)
		}
		if list.Elem.Whole != plan.ByRawJSON {
			t.Errorf("%s is not compared as JSON", written)
		}
	}
}
