// Package refname reads the parts of a reference that is more than a plain name. Only generated code calls it.
package refname

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// Split reads a reference that is written name or namespace/name.
func Split(text string) types.NamespacedName {
	if namespace, name, found := strings.Cut(text, "/"); found {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	return types.NamespacedName{Name: text}
}

// AppendInNamespace is append, and gives namespace to the added names that have none.
func AppendInNamespace(names []types.NamespacedName, namespace string, added ...types.NamespacedName) []types.NamespacedName {
	for _, name := range added {
		names = append(names, types.NamespacedName{Namespace: cmp.Or(name.Namespace, namespace), Name: name.Name})
	}
	return names
}

// TextOr returns *text, or fallback if it is not set.
func TextOr[S ~string](text *S, fallback string) string {
	if text == nil {
		return fallback
	}
	return string(*text)
}

// IsOneOf reports whether a reference's group is among the accepted ones.
func IsOneOf(text string, accepted ...string) bool {
	return slices.Contains(accepted, text)
}

// IsKind is IsOneOf for a kind, whose case many reconcilers ignore.
func IsKind(text string, accepted ...string) bool {
	return slices.ContainsFunc(accepted, func(kind string) bool { return strings.EqualFold(kind, text) })
}

// IsInGroup reports whether a reference's apiVersion is empty, or in a group that has these spellings.
func IsInGroup(apiVersion string, spellings ...string) bool {
	prefix, _, hasGroup := strings.Cut(apiVersion, "/")
	return apiVersion == "" || slices.Contains(spellings, prefix) || !hasGroup && slices.Contains(spellings, "")
}

// HiddenText reads a string of a reference that this package cannot name, such
// as one in an unexported embedded struct. It follows the Go fields in turn, and
// returns fallback if the string is not set.
func HiddenText[R any](ref *R, fallback string, fields ...string) string {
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
