// Package indexname names the indexes of a cache after their definitions.
//
// A cache takes two indexes of one name for the same index, and output packages of
// two releases can share a cache. So a name changes whenever the keys would.
package indexname

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// revision is part of every name. Raise it when the same plan comes to give other keys.
const revision = 1

// OfIndex names the index of the +kube:index markers of one name.
func OfIndex(name string, parts []plan.IndexPart) string {
	return named("by/"+name, parts)
}

// OfSelection names the index of the +kube:selects markers of one name.
func OfSelection(name string, parts []plan.SelectorPart) string {
	return named("selects/"+name, parts)
}

// reference is all that the keys of a +kube:ref depend on.
type reference struct {
	Group, Kind string
	Namespaced  bool
	// Sites holds the reference's own, and then those of each Pod part that it reaches.
	Sites [][]plan.RefSite
}

// OfReference names the index of the +kube:ref or +kube:namedBy markers of one name. With a fixed
// namespace its keys hold none, as for a cluster-scoped target.
func OfReference(name string, sites []plan.RefSite, target *plan.Kind, fixedNamespace bool) string {
	definition := reference{target.Group, target.Name, target.Namespaced && !fixedNamespace, [][]plan.RefSite{withPartsByID(sites)}}
	for _, part := range plan.PodPartsOf(sites) {
		definition.Sites = append(definition.Sites, withPartsByID(part.Sites))
	}
	return named("ref/"+name, definition)
}

// withPartsByID cuts each Pod part down to its ID, because a part may hold itself.
func withPartsByID(sites []plan.RefSite) []plan.RefSite {
	sites = slices.Clone(sites)
	for i, site := range sites {
		if site.Part != nil {
			sites[i].Part = &plan.PodPart{ID: site.Part.ID}
		}
	}
	return sites
}

// named goes by all of a definition's JSON, so a field that the plan gains counts at once.
func named[D []plan.IndexPart | []plan.SelectorPart | reference](label string, definition D) string {
	text, _ := json.Marshal(definition) // These types hold only strings, integers and booleans.
	sum := sha256.Sum256(fmt.Appendf(text, " %d", revision))
	return fmt.Sprintf("predicate-gen/%s/%x", label, sum[:6])
}
