package analyze

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["normalize"] = planner{subject: (*analyzer).normalizers}
}

func (a *analyzer) normalizers(s *subject) {
	for marker := range markersOf[markers.Normalize](s) {
		normalizer := &plan.Normalizer{}
		a.declare(s, &normalizer.Func, "Normalizer", marker)
		s.add(normalizer)
	}
}
