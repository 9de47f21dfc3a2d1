// Package kind resolves the types that markers name, and knows what Kubernetes
// makes of each: its group, version, plural and scope, and its spec and status.
package kind

import (
	"go/types"
	"path"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Kind is an object type.
type Kind struct {
	*plan.Kind
	TypeName *types.TypeName
	Object   *apitype.Type
	// IsStruct marks a struct that is no kind. It has no group, and no part of it is special.
	IsStruct bool
}

// BuiltIn returns a name such as apps.Deployment for a kind of k8s.io/api, in any version, or "".
func BuiltIn(k *plan.Kind) string {
	if dir, ok := strings.CutPrefix(k.Type.ImportPath, "k8s.io/api/"); ok {
		return path.Dir(dir) + "." + k.Name
	}
	return ""
}
