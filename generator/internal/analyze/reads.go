package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["reads"] = planner{subject: (*analyzer).readings, phase: relationPhase}
}

func (a *analyzer) readings(s *subject) {
	var all []*load.Marker
	for marker := range markersOf[markers.Reads](s) {
		all = append(all, marker)
	}
	if all == nil {
		return
	}
	targets := a.targetsOf(all)
	for _, marker := range all {
		if to := targets[marker]; to.kind != nil {
			reading := &plan.Reading{}
			a.relate(s, &reading.Relation, "Reads", to, marker)
			s.add(reading)
		}
	}
	if s.hasController() {
		a.checkStartUpReconcile(s, all[0])
	} else {
		a.lacksf([]string{"controller"}, all[0].Pos, "only a generated controller can see what Reconcile reads; add +kube:controller to %s, and give Reconcile a client from its Client method", s.name)
	}
}

func (s *subject) hasController() bool {
	return slices.ContainsFunc(s.markers, func(marker *load.Marker) bool { return marker.Name == "controller" })
}

// checkStartUpReconcile reports a predicate that drops the events of the start-up list. Only
// their reconciles tell a new process what each subject reads.
func (a *analyzer) checkStartUpReconcile(s *subject, reads *load.Marker) {
	for marker, args := range markersOf[markers.Predicate](s) {
		if args.Name != "" {
			continue
		}
		if at := slices.Index(args.Skip, "create"); at >= 0 {
			a.errorf(marker.At("skip", at, 0), "with skip=create no %s is reconciled after a restart, so the +kube:reads at %s would lose every event; remove create from skip",
				s.name, a.place(reads.Pos))
		} else if len(args.Becomes) > 0 && len(s.unnamed.Rules.Watched) == 0 {
			a.warnf(marker.At("becomes", 0, 0), "after a restart, each %s that fails becomes= is not reconciled, so the +kube:reads at %s does not wake it; add fields= with the paths that Reconcile uses",
				s.name, a.place(reads.Pos))
		}
	}
}
