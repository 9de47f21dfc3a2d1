package support

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"
)

// appendInNamespace is append, and gives namespace to the added names that have none.
func appendInNamespace(names []types.NamespacedName, namespace string, added ...types.NamespacedName) []types.NamespacedName {
	for _, name := range added {
		names = append(names, types.NamespacedName{Namespace: cmp.Or(name.Namespace, namespace), Name: name.Name})
	}
	return names
}
