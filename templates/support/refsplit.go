package support

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// splitName reads a reference that is written name or namespace/name.
func splitName(text string) types.NamespacedName {
	if namespace, name, found := strings.Cut(text, "/"); found {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	return types.NamespacedName{Name: text}
}
