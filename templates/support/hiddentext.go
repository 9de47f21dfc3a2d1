package support

import "reflect"

// hiddenText reads a string of a reference that this package cannot name, such
// as one in an unexported embedded struct. It follows the Go fields in turn, and
// returns fallback if the string is not set.
func hiddenText[R any](ref *R, fallback string, fields ...string) string {
	value, optional := reflect.ValueOf(ref).Elem(), false
	for _, name := range fields {
		value = value.FieldByName(name)
		for optional = false; value.Kind() == reflect.Pointer; optional = true {
			if value.IsNil() {
				return fallback
			}
			value = value.Elem()
		}
	}
	if value.String() == "" && !optional {
		return fallback
	}
	return value.String()
}
