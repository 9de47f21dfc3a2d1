package hash

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// selection is what a watch list takes of one value. Unlike a comparison, it follows all paths at once.
type selection struct {
	// at leads from the object to the value.
	at apitype.Route
	// whole says that a path has ended at the value, or above it.
	whole bool
	// paths lead on from the value. Beside whole, they are those that overrule a field marker.
	paths []apitype.Route
	// around holds the modifiers that lead on from the value.
	around watchlist.Modifiers
}

func newSelection(paths []apitype.Route, modifiers []watchlist.Modifier) selection {
	s := selection{paths: paths}
	for _, m := range modifiers {
		// To ignore all the items of a list or a map is to ignore it.
		for !m.Unordered && slices.Contains([]plan.StepKind{plan.StepEach, plan.StepDeref}, m.Route[len(m.Route)-1].Kind) {
			m.Route = m.Route[:len(m.Route)-1]
		}
		s.around = append(s.around, m)
	}
	return s
}

func (s selection) isEmpty() bool {
	return !s.whole && s.paths == nil
}

// enter returns the selection on the other side of a hop.
func (s selection) enter(hop apitype.Hop) selection {
	inner := selection{at: s.at.Then(hop), whole: s.whole && !apitype.HopHas[markers.Ignore](hop)}
	for _, path := range s.paths {
		switch {
		case !path[0].Covers(hop):
		case len(path) == 1:
			inner.whole = true
		default:
			inner.paths = append(inner.paths, path[1:])
		}
	}
	return inner.with(s.around.Enter(hop))
}

// with adds modifiers. It drops the paths that they ignore, and then the modifiers that no path overlaps.
func (s selection) with(more watchlist.Modifiers) selection {
	s.around = slices.Concat(s.around, more)
	s.whole = s.whole && !s.around.IsIgnored()
	s = s.keeping(func(path apitype.Route) bool {
		return !slices.ContainsFunc(s.around, func(m watchlist.Modifier) bool { return !m.Unordered && m.Route.Covers(path) })
	})
	s.around = slices.DeleteFunc(s.around, func(m watchlist.Modifier) bool {
		return !s.whole && !slices.ContainsFunc(s.paths, m.Route.Overlaps)
	})
	return s
}

// keeping returns the selection with only some of its paths.
func (s selection) keeping(keep func(apitype.Route) bool) selection {
	all := s.paths
	s.paths = nil
	for _, path := range all {
		if keep(path) {
			s.paths = append(s.paths, path)
		}
	}
	return s
}

// firstHops returns the distinct hops by which the paths enter a list or a map.
func (s selection) firstHops(container *apitype.Type) *apitype.RouteSet {
	var hops apitype.RouteSet
	if s.whole {
		hops.Add(apitype.Route{apitype.EachHop(container)})
	}
	for _, path := range s.paths {
		hops.Add(path[:1])
	}
	return &hops
}
