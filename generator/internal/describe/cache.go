package describe

import "github.com/predicategen/predicate-gen/generator/internal/plan"

// CacheReads says where the objects come from that a cache plan leaves out.
const CacheReads = "An object that is cached as metadata is read from the API server when it is asked for, and so is a kind that nothing watches."

// CachedKind says in plain text what a cache holds of one kind.
func CachedKind(c *plan.Cache, k *plan.CachedKind) string {
	switch {
	case k.WholeFor != nil && k.WholeFor.Func == nil:
		return "every object, because except names it."
	case k.WholeFor != nil:
		return "every object, for the " + k.WholeFor.Marker + " of " + k.WholeFor.Func.Name + "."
	case k.Strict:
		text := "only the objects with the label. Any other is NotFound, and wakes nothing."
		if !k.AsObjects {
			text = "the metadata of " + text
		}
		if k.Inherited {
			text += " Put Labels() in the template that they are made from."
		}
		return text
	case c.Key == "":
		return "the metadata of every object."
	case k.AsObjects:
		return "the metadata of every object, and the whole of those with the label."
	default:
		return "the metadata of every object, and the whole of those with the label once one of them is read."
	}
}
