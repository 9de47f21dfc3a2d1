package support

import (
	"slices"
	"strings"
)

// textOr returns *text, or fallback if it is not set.
func textOr[S ~string](text *S, fallback string) string {
	if text == nil {
		return fallback
	}
	return string(*text)
}

// isOneOf reports whether a reference's group is among the accepted ones.
func isOneOf(text string, accepted ...string) bool {
	return slices.Contains(accepted, text)
}

// isKind is isOneOf for a kind, whose case many reconcilers ignore.
func isKind(text string, accepted ...string) bool {
	return slices.ContainsFunc(accepted, func(kind string) bool { return strings.EqualFold(kind, text) })
}

// refersToGroup reports whether a reference's apiVersion is empty, or in a group that has these spellings.
func refersToGroup(apiVersion string, spellings ...string) bool {
	prefix, _, hasGroup := strings.Cut(apiVersion, "/")
	return apiVersion == "" || slices.Contains(spellings, prefix) || !hasGroup && slices.Contains(spellings, "")
}
