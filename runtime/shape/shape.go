// Package shape reads Go types by reflection, as encoding/json sees them.
package shape

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// IsAPIField reports whether encoding/json reads and writes a struct field.
func IsAPIField(field reflect.StructField) bool {
	return field.Tag.Get("json") != "-" && (field.IsExported() || field.Anonymous && Deref(field.Type).Kind() == reflect.Struct)
}

// JSONName returns a field's name in JSON, and whether its tag gives that name.
// The name is empty for an inline struct, whose fields stand in the struct around it.
func JSONName(field reflect.StructField) (name string, tagged bool) {
	name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
	isInvalid := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	}
	switch inner := Deref(field.Type); {
	case name != "" && !strings.ContainsFunc(name, isInvalid):
		return name, true
	case field.Anonymous && inner.Kind() == reflect.Struct && len(APIFields(inner)) > 0:
		return "", false
	default:
		return field.Name, false
	}
}

// PathOf spells a field of the struct at path as a marker does. An inline struct has that path itself.
func PathOf(path string, field reflect.StructField) string {
	name, _ := JSONName(field)
	if strings.ContainsAny(name, "./: ") {
		return path + "[" + strconv.Quote(name) + "]"
	}
	return strings.Trim(path+"."+name, ".")
}

// APIFields returns the fields of a struct that encoding/json reads and writes.
func APIFields(structType reflect.Type) (fields []reflect.StructField) {
	for i := range structType.NumField() {
		if field := structType.Field(i); IsAPIField(field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// HasHiddenState reports whether a struct's content may lie outside its API
// fields. The other fields of a protobuf message are only caches.
func HasHiddenState(structType reflect.Type) bool {
	pointer := reflect.PointerTo(structType)
	if _, isMessage := pointer.MethodByName("ProtoReflect"); isMessage {
		return false
	}
	_, marshalsTo := pointer.MethodByName("MarshalJSONTo")
	_, unmarshalsFrom := pointer.MethodByName("UnmarshalJSONFrom")
	return len(APIFields(structType)) == 0 || marshalsTo || unmarshalsFrom ||
		pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) ||
		pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// HasPlainFields reports whether a path can enter a type by the JSON names of its fields.
func HasPlainFields(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	_, isMessage := reflect.PointerTo(t).MethodByName("ProtoReflect")
	_, isObject := t.FieldByName("ObjectMeta")
	return !isMessage && (isObject || !HasHiddenState(t))
}

// FieldOrZero returns a struct's field by its Go name, or the zero Value if a
// nil pointer is on the way to it.
func FieldOrZero(value reflect.Value, name string) reflect.Value {
	for value.Kind() == reflect.Pointer {
		value = value.Elem()
	}
	if value.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	field, ok := value.Type().FieldByName(name)
	if !ok {
		return reflect.Value{}
	}
	value, _ = value.FieldByIndexErr(field.Index)
	return value
}

// Deref returns the type behind any pointers.
func Deref(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// QualifiedName returns a type's import path and name, without type arguments.
func QualifiedName(t reflect.Type) string {
	if t.Name() == "" {
		return ""
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	return t.PkgPath() + "." + name
}

// LayoutName returns a type's key in a generated table. place is the key for a type without a name.
func LayoutName(t reflect.Type, place string) string {
	return cmp.Or(QualifiedName(t), place)
}
