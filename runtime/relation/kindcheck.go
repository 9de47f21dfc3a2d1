package relation

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// CheckKind holds what the source says of a kind against the scheme and the API
// server. With the wrong group or scope, no owner or referrer would be woken. A
// kind that the API server does not know yet passes.
func CheckKind(kind *object.Kind, scheme *runtime.Scheme, mapper apimeta.RESTMapper) error {
	registered, _, err := scheme.ObjectKinds(kind.Object)
	if err != nil {
		return fmt.Errorf("%w; add its package to the manager's scheme", err)
	}
	actual := registered[0]
	if at := slices.IndexFunc(registered, func(gvk schema.GroupVersionKind) bool { return gvk.GroupVersion() == kind.GVK.GroupVersion() }); at >= 0 {
		actual = registered[at]
	}

	var problems, arguments []string
	if kind.GVK.Version != "" && actual.GroupVersion() != kind.GVK.GroupVersion() {
		problems = append(problems, fmt.Sprintf("is in %s by its source, but in %s by the scheme", kind.GVK.GroupVersion(), actual.GroupVersion()))
		arguments = append(arguments, fmt.Sprintf("group=%q,version=%s", actual.Group, actual.Version))
	}
	scopes := map[bool]string{true: "Namespaced", false: "Cluster"}
	if mapping, err := mapper.RESTMapping(actual.GroupKind(), actual.Version); err == nil {
		if namespaced := mapping.Scope.Name() == apimeta.RESTScopeNameNamespace; namespaced != kind.Namespaced {
			problems = append(problems, fmt.Sprintf("has the scope %s by its source, but %s on the API server", scopes[kind.Namespaced], scopes[namespaced]))
			arguments = append(arguments, "scope="+scopes[namespaced])
		}
	}
	if problems == nil {
		return nil
	}
	return fmt.Errorf("%s %s; add this package-level marker, and run predicate-gen again: // +kube:resource:for=%s,%s",
		kind.GVK.Kind, strings.Join(problems, ", and "), MarkerTypeName(reflect.TypeOf(kind.Typed().Object).Elem()), strings.Join(arguments, ","))
}

// MarkerTypeName spells a type as a marker in any package can.
func MarkerTypeName(t reflect.Type) string {
	return strings.TrimPrefix(t.PkgPath(), "k8s.io/api/") + "." + t.Name()
}
