package emit

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// isDeep reports whether the runtime's deep.Equal does what a helper would, so that the helper need not be generated.
func isDeep(h *plan.Helper) bool {
	return deepCheck{}.covers(h)
}

// deepCheck holds the helpers that it has met.
type deepCheck map[*plan.Helper]bool

func (seen deepCheck) covers(c plan.Comparison) bool {
	switch c := c.(type) {
	case *plan.Helper:
		if seen[c] {
			return true
		}
		seen[c] = true
		return c.Variant == "" && c.Path == "" && plan.IsKubernetesPackage(c.Type.ImportPath) && seen.covers(c.Body)
	case plan.Whole:
		return slices.Contains([]plan.Whole{plan.Identical, plan.ByBytes, plan.ByQuantity, plan.ByQuantities, plan.ByTime, plan.ByMetaTime, plan.ByReflection}, c)
	case plan.All:
		return !slices.ContainsFunc(c, func(part plan.Comparison) bool { return !seen.covers(part) })
	case plan.At:
		return seen.covers(c.Then)
	case plan.Pointer:
		return seen.covers(c.Elem)
	case plan.List:
		return !c.IsArray && c.Filter == nil && c.Unordered == nil && seen.covers(c.Elem)
	case plan.Map:
		return c.Prefix == "" && c.Except == nil && c.Type != nil && c.Type.Name == "string"
	default:
		return false
	}
}
