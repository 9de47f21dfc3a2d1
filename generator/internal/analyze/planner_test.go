package analyze

import (
	"maps"
	"slices"
	"testing"

	"github.com/predicategen/predicate-gen/markers"
)

func TestEveryMarkerHasAPlanner(t *testing.T) {
	if got, want := slices.Sorted(maps.Keys(planners)), slices.Sorted(slices.Values(markers.Names())); !slices.Equal(got, want) {
		t.Errorf("there are planners for %q, want %q", got, want)
	}
	for name, p := range planners {
		if p.describe == nil && p.subject == nil && p.output == nil && p.unused == "" {
			t.Errorf("%s would have no effect, and no warning would say so", name)
		}
		if (p.hasSites || p.describe != nil) && p.unused == "" {
			t.Errorf("%s does not explain when it has no effect", name)
		}
	}
}
