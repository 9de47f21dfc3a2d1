package markers

import (
	"slices"
	"strings"
)

// kubebuilderMarkers holds the first words of controller-gen's markers, which are easily given our prefix by mistake.
var kubebuilderMarkers = []string{
	"ac", "default", "deprecatedversion", "example", "metadata", "object", "printcolumn", "pruning", "rbac", "scaffold", "selectablefield",
	"skip", "skipversion", "storageversion", "subresource", "title", "unservedversion", "validation", "webhook", "webhookconfiguration",
}

// kubebuilderResourceArguments holds the arguments of +kubebuilder:resource that +kube:resource lacks.
var kubebuilderResourceArguments = []string{"categories", "path", "shortName", "singular"}

// meantForKubebuilder returns an error if a marker is one of controller-gen's with the wrong prefix.
func meantForKubebuilder(name string, rest span) *Error {
	corrected := "+kubebuilder:" + name + rest.text
	if slices.Contains(kubebuilderMarkers, name) {
		return unknownMarker(name, "did you mean "+corrected+"?")
	}
	if name == "resource" && strings.HasPrefix(rest.text, ":") {
		pieces := rest.from(1).split(',')
		// controller-gen has no for=.
		if slices.ContainsFunc(pieces, func(piece span) bool { return strings.HasPrefix(piece.text, "for=") }) {
			return nil
		}
		for _, piece := range pieces {
			if arg, _, _ := cutArgument(piece); slices.Contains(kubebuilderResourceArguments, arg) {
				return errorAt(piece.offset, "%s%s has no argument %q; did you mean %s?", Prefix, name, arg, corrected)
			}
		}
	}
	return nil
}
