// Package analyze checks markers against Go types and turns them into a plan.
// Every mistake that needs types to be seen is found here, or in a package below.
//
// This package finds the subjects, and runs each marker's planner from the table in
// planners.go. A planner is a package under planners/, and sees only what that table hands it.
package analyze

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/compare"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/fieldpath"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/filter"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/goname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/relation"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/site"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Output is the package that is being planned.
type Output struct {
	Name, ImportPath string
	// Declared holds the names that the user's own files in it declare.
	Declared map[string]token.Position
}

// Used holds the field markers and +kube:resource markers that took effect in a run.
type Used map[*load.Marker]bool

// analyzer holds the tools that the planners of one output package share.
type analyzer struct {
	universe  *load.Universe
	model     *apitype.Model
	speller   apitype.Speller
	log       *finding.Log
	functions *naming.Functions
	kinds     *kind.Resolver
	goNames   *goname.Resolver
	paths     *fieldpath.Resolver
	lists     *watchlist.Builder
	comparer  *compare.Planner
	filters   *filter.Planner
	sites     *site.Finder
	// relations is set once the subjects are known.
	relations *relation.Planner
}

func newAnalyzer(universe *load.Universe, out Output, log *finding.Log) *analyzer {
	a := &analyzer{
		universe: universe, model: apitype.NewModel(universe), log: log, functions: &naming.Functions{},
		speller: apitype.Speller{From: out.ImportPath, Imports: map[string]string{}},
	}
	a.kinds = kind.NewResolver(log, universe, a.model, a.speller)
	a.goNames = goname.NewResolver(log, universe, a.speller)
	a.paths = fieldpath.NewResolver(log, universe, a.goNames)
	a.lists = watchlist.NewBuilder(log, a.paths)
	a.comparer = compare.NewPlanner(log, universe, a.model, a.speller)
	a.filters = filter.NewPlanner(log, a.paths, a.lists, a.comparer)
	a.sites = site.NewFinder(log, a.paths)
	return a
}

// Package plans the output for some inputs. It returns nil if they ask for nothing, or after reporting errors.
func Package(universe *load.Universe, out Output, inputs []*load.Input, diags *diag.List, used Used) *plan.Package {
	log := finding.NewLog(universe, diags, used)
	if log.Lacks("resource") {
		return nil // It may state the group, the scope or the name of any kind, and most checks depend on those.
	}
	errorsBefore, a := log.Errors(), newAnalyzer(universe, out, log)
	subjects := a.findSubjects(inputs)
	a.relations = relation.NewPlanner(log, universe, a.kinds, a.lists, a.filters, subjects)

	planned := &plan.Package{Name: out.Name, Imports: a.speller.Imports, Subjects: a.planSubjects(subjects)}
	if constants := a.goNames.Constants(); constants != nil {
		planned.Features = append(planned.Features, constants)
	}
	planned.Features = append(planned.Features, a.planOutput(inputs, planned.Subjects)...)
	nameSubjects(subjects)
	a.functions.AssignNames(log, out.Declared)
	if log.Errors() > errorsBefore || len(planned.Subjects)+len(planned.Features) == 0 {
		return nil
	}
	slices.SortStableFunc(planned.Subjects, func(x, y *plan.Subject) int { return cmp.Compare(x.Name, y.Name) })
	planned.Sources, planned.Kinds, planned.Helpers = sourcesOf(subjects, inputs, used), a.kinds.All(), a.comparer.Helpers()
	return planned
}

// sourcesOf returns the import paths of the packages whose markers the output serves.
func sourcesOf(subjects []*subject.Subject, inputs []*load.Input, used Used) (sources []string) {
	for _, s := range subjects {
		if len(s.Planned.Features) > 0 {
			sources = append(sources, s.Sources...)
		}
	}
	for _, input := range inputs {
		if slices.ContainsFunc(input.Markers, func(marker *load.Marker) bool {
			p := plannerOf(marker.Name)
			return p.output != nil || p.describe != nil && used[marker]
		}) {
			sources = append(sources, input.ImportPath)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// WarnUnused reports the markers of a run's inputs that took no effect.
func WarnUnused(loader *load.Loader, inputs []*load.Input, used Used, diags *diag.List) {
	for _, input := range inputs {
		for _, marker := range input.Markers {
			if p := plannerOf(marker.Name); !used[marker] && (p.describe != nil || marker.Place == markers.OnField) {
				diags.Warnf(loader.Position(marker.Pos), "%s%s has no effect: %s", markers.Prefix, marker.Name, p.unused)
			}
		}
	}
}
