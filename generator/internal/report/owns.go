package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).ownership) }

func (s *section) ownership(owns *plan.Ownership) {
	which, arrow := "that it owns", "owned"
	if len(owns.Via) > 0 {
		which += " through " + join(owns.Via, " and ", func(kind *plan.Kind) string { return prose(kindName(kind)) })
	}
	if owns.AnyOwner {
		which += ", as the controller or not"
	}
	if owns.AlwaysRecord {
		which, arrow = which+", by owner label", "labelled"
	} else if owns.Recorded {
		which, arrow = which+", by ownerReference or by owner label", "owned, or labelled"
	}
	s.addRelation(&owns.Relation, which, arrow)
}
