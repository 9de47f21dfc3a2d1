package analyze

import (
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// planner is what analysis does with one marker. Each func hands the marker's own package the tools that it needs.
type planner struct {
	// describe reads a marker that states facts about a type, before any subject is known.
	describe func(*analyzer, *load.Marker)
	// subject plans one subject's markers, and adds features to it. It runs for every subject.
	subject func(*analyzer, *subject.Subject)
	phase   phase
	// output plans the markers that have no subject, if there are any. It runs after all subjects are planned.
	output func(*analyzer, []*load.Marker, []*plan.Subject) plan.Feature

	// takesStructs says that the subject may be a struct that is no kind.
	takesStructs bool
	// hasSites says that the marker, on a field, makes a subject of an object that holds the field.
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

func plannerOf(name string) planner {
	p, ok := planners[name]
	if !ok {
		panic("analyze has no planner for " + markers.Prefix + name)
	}
	return p
}

// planSubjects runs each planner by phase, and within a phase in the order of the reference. It returns the subjects that got features.
func (a *analyzer) planSubjects(subjects []*subject.Subject) (planned []*plan.Subject) {
	names := markers.Names()
	slices.SortStableFunc(names, func(x, y string) int { return cmp.Compare(plannerOf(x).phase, plannerOf(y).phase) })
	for _, name := range names {
		p := plannerOf(name)
		for _, s := range subjects {
			if p.subject != nil && (p.takesStructs || !s.Kind.IsStruct) {
				errorsBefore := a.log.Errors()
				p.subject(a, s)
				s.HasFaultyRelation = s.HasFaultyRelation || p.phase == relationPhase && a.log.Errors() > errorsBefore
			}
		}
	}
	for _, s := range subjects {
		if len(s.Planned.Features) > 0 {
			planned = append(planned, s.Planned)
		}
	}
	return planned
}

// planOutput returns the features of the markers that have no subject.
func (a *analyzer) planOutput(inputs []*load.Input, subjects []*plan.Subject) (features []plan.Feature) {
	byName := map[string][]*load.Marker{}
	for _, input := range inputs {
		for _, marker := range input.Markers {
			byName[marker.Name] = append(byName[marker.Name], marker)
		}
	}
	for _, name := range markers.Names() {
		if p := plannerOf(name); p.output != nil && byName[name] != nil {
			features = append(features, p.output(a, byName[name], subjects))
		}
	}
	return features
}
