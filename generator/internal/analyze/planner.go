package analyze

import (
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// planner is what analysis does with one marker. Each marker's file registers its own.
type planner struct {
	// describe reads a marker that states facts about a type, before any subject is known.
	describe func(*analyzer, *load.Marker)
	// subject plans one subject's markers, and adds features to it. It runs for every subject.
	subject func(*analyzer, *subject)
	phase   phase
	// output plans the markers that have no subject, if there are any. It runs
	// after all subjects are planned, and finds them in the analyzer's plan.
	output func(*analyzer, []*load.Marker)

	// takesStructs says that the subject may be a struct that is no kind.
	takesStructs bool
	// hasSites says that the marker may repeat on a field, and makes a subject of an object that holds the field.
	hasSites bool
	// unused explains why the marker had no effect, if it is on a field or describes a type.
	unused string
}

// phase orders the planners. A phase is done for all subjects before the next one starts.
type phase int

const (
	// A planner that needs only its subject sets no phase, and so runs first.
	_ phase = iota
	// relationPhase can use the predicates of any subject.
	relationPhase
	indexPhase
	// controllerPhase can use all other features.
	controllerPhase
)

// planners goes by the marker's name.
var planners = map[string]planner{}

func plannerOf(name string) planner {
	p, ok := planners[name]
	if !ok {
		panic("analyze has no planner for " + markers.Prefix + name)
	}
	return p
}

// planAll runs each planner by phase, and within a phase in the order of the reference.
func (a *analyzer) planAll(subjects []*subject, inputs []*load.Input) {
	a.allSubjects = subjects
	names := markers.Names()
	slices.SortStableFunc(names, func(x, y string) int { return cmp.Compare(plannerOf(x).phase, plannerOf(y).phase) })
	for _, name := range names {
		if planSubject := plannerOf(name).subject; planSubject != nil {
			for _, s := range subjects {
				if !s.kind.isStruct || plannerOf(name).takesStructs {
					planSubject(a, s)
				}
			}
		}
	}
	for _, s := range subjects {
		if len(s.planned.Features) > 0 {
			a.plan.Subjects, a.plan.Sources = append(a.plan.Subjects, s.planned), append(a.plan.Sources, s.sources...)
		}
	}

	withoutSubject := map[string][]*load.Marker{}
	for _, input := range inputs {
		for _, marker := range input.Markers {
			if plannerOf(marker.Name).output != nil {
				withoutSubject[marker.Name], a.plan.Sources = append(withoutSubject[marker.Name], marker), append(a.plan.Sources, input.ImportPath)
			}
		}
	}
	for _, name := range names {
		if all := withoutSubject[name]; all != nil {
			plannerOf(name).output(a, all)
		}
	}
}
