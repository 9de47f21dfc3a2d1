package support

import (
	"encoding"
	"encoding/json"
	"reflect"
)

// isAPIField reports whether encoding/json reads and writes a struct field.
func isAPIField(field reflect.StructField) bool {
	if field.Tag.Get("json") == "-" {
		return false
	}
	embedded := field.Type
	if embedded.Kind() == reflect.Pointer {
		embedded = embedded.Elem()
	}
	return field.IsExported() || field.Anonymous && embedded.Kind() == reflect.Struct
}

func apiFields(structType reflect.Type) (fields []reflect.StructField) {
	for i := range structType.NumField() {
		if field := structType.Field(i); isAPIField(field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// hasHiddenState reports whether a struct's content may lie outside its API
// fields. The other fields of a protobuf message are only caches.
func hasHiddenState(structType reflect.Type) bool {
	pointer := reflect.PointerTo(structType)
	if _, isMessage := pointer.MethodByName("ProtoReflect"); isMessage {
		return false
	}
	_, marshalsTo := pointer.MethodByName("MarshalJSONTo")
	_, unmarshalsFrom := pointer.MethodByName("UnmarshalJSONFrom")
	return len(apiFields(structType)) == 0 || marshalsTo || unmarshalsFrom ||
		pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) ||
		pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// fieldOrZero returns a struct's field by its Go name, or the zero Value if a
// nil pointer is on the way to it.
func fieldOrZero(value reflect.Value, name string) reflect.Value {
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
