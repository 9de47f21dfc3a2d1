package watchlist

import (
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
)

// Modifier is an ignore= or unordered= path. It gets shorter as a comparison goes deeper.
type Modifier struct {
	Route     apitype.Route
	Unordered bool
	Pos       token.Pos
}

// Modifiers is the modifiers that lead on from one value.
type Modifiers []Modifier

// Enter returns the modifiers on the other side of a hop.
func (all Modifiers) Enter(hop apitype.Hop) (inner Modifiers) {
	for _, m := range all {
		if len(m.Route) > 0 && m.Route[0].Covers(hop) {
			m.Route = m.Route[1:]
			inner = append(inner, m)
		}
	}
	return inner
}

// IsIgnored reports whether an ignore= path ends at this value.
func (all Modifiers) IsIgnored() bool {
	return slices.ContainsFunc(all, func(m Modifier) bool { return len(m.Route) == 0 && !m.Unordered })
}

// IsUnordered reports whether an unordered= path ends at this value.
func (all Modifiers) IsUnordered() bool {
	return slices.ContainsFunc(all, func(m Modifier) bool { return len(m.Route) == 0 && m.Unordered })
}

// Exceptions returns the selectors, keys and prefixes by which an ignore= or
// unordered= path picks some of hop's items, but not all.
//
// With fields=labels and ignore=labels["a"], hop is [*] and the one exception is ["a"].
func (all Modifiers) Exceptions(hop apitype.Hop) (hops []apitype.Hop) {
	var seen apitype.RouteSet
	for _, m := range all {
		if len(m.Route) == 0 || !m.Route[0].Overlaps(hop) || m.Route[0].Covers(hop) {
			continue
		}
		if _, isNew := seen.Add(m.Route[:1]); isNew {
			hops = append(hops, m.Route[0])
		}
	}
	return hops
}
