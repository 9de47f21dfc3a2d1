package support

import (
	"cmp"
	"reflect"
	"strings"
)

func derefType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// qualifiedName returns a type's import path and name, without type arguments.
func qualifiedName(t reflect.Type) string {
	if t.Name() == "" {
		return ""
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	return t.PkgPath() + "." + name
}

// layoutName returns a type's key in a generated table. place is the key for a type without a name.
func layoutName(t reflect.Type, place string) string {
	return cmp.Or(qualifiedName(t), place)
}
