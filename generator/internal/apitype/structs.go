package apitype

import (
	"go/types"

	"github.com/predicategen/predicate-gen/generator/internal/load"
)

// PlacedStruct is a struct, and where it stands.
type PlacedStruct struct {
	// Named is the struct itself, or for an anonymous one the nearest named type around it.
	Named *Type
	// Path holds the JSON names that lead from Named to the struct, each after a dot.
	Path string
	// Fields holds the struct's own API fields. An inline struct is one of them, under its Go name.
	Fields []PlacedField
}

// PlacedField is a field of a PlacedStruct.
type PlacedField struct {
	load.Notes
	JSONName string
}

// QualifiedName returns a named type's import path and name, or "".
func (t *Type) QualifiedName() string {
	return qualifiedName(t.Go)
}

// Structs returns the structs inside a named type as reflection finds them, so
// with the unexported embedded ones. An anonymous struct is listed for each place.
func (m *Model) Structs(named *Type) (structs []PlacedStruct) {
	seen := map[*Type]bool{}
	var visit func(t *Type, at PlacedStruct)
	visit = func(t *Type, at PlacedStruct) {
		if seen[t] || t.Kind == Leaf {
			return
		}
		if t.Name() != "" {
			at, seen[t] = PlacedStruct{Named: t}, true
		}
		structType, isStruct := t.Go.Underlying().(*types.Struct)
		if !isStruct {
			if t.Elem != nil {
				visit(t.Elem, at)
			}
			return
		}
		for _, field := range ownFields(structType) {
			at.Fields = append(at.Fields, PlacedField{m.universe.NotesOn(field.Var), field.jsonName()})
			visit(m.Of(field.Type()), PlacedStruct{Named: at.Named, Path: at.Path + "." + field.jsonName()})
		}
		structs = append(structs, at)
	}
	visit(named, PlacedStruct{})
	return structs
}
