package apitype

import (
	"cmp"
	"go/types"
	"reflect"
	"strings"
	"unicode"
)

// This is the only file that reads json tags.

// ownField is a field of a struct that encoding/json reads and writes. It may be an unexported embedded struct.
type ownField struct {
	*types.Var
	// tag is the name in the json tag, or "" if there is none that encoding/json accepts.
	tag string
}

// ownFields returns a struct's own API fields, without looking into those that it embeds.
func ownFields(structType *types.Struct) (fields []ownField) {
	for i := range structType.NumFields() {
		field, tag := structType.Field(i), reflect.StructTag(structType.Tag(i)).Get("json")
		if tag == "-" || !field.Exported() && !embedsStruct(field) {
			continue
		}
		name, _, _ := strings.Cut(tag, ",")
		if strings.ContainsFunc(name, isInvalidInTag) {
			name = ""
		}
		fields = append(fields, ownField{field, name})
	}
	return fields
}

// jsonName returns the field's name in JSON, which for an inline struct is never written.
func (f ownField) jsonName() string {
	return cmp.Or(f.tag, f.Name())
}

// isInline reports whether the field is an embedded struct whose fields take its place.
func (f ownField) isInline() bool {
	return f.tag == "" && embedsStruct(f.Var)
}

func embedsStruct(field *types.Var) bool {
	_, isStruct := derefGo(field.Type()).Underlying().(*types.Struct)
	return field.Embedded() && isStruct
}

func isInvalidInTag(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
}
