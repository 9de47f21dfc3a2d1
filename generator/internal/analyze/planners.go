package analyze

import (
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/cache"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/controller"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/hash"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/index"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/normalize"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/owns"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/predicate"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/reads"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/ref"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/planners/selects"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

const (
	notReached  = "no subject of this run reaches this field; it must be an exported JSON field inside a marked object, or inside an object of this package that has a list type"
	notCompared = "no predicate of this run compares this field; it must be an exported JSON field under a watched path, " +
		"and not in a struct that is compared as a whole, such as one that embeds a pointer to an unexported struct"
)

// planners goes by the marker's name.
var planners = map[string]planner{
	"predicate": {subject: func(a *analyzer, s *subject.Subject) { a.predicates().Plan(s) }},
	"normalize": {subject: func(_ *analyzer, s *subject.Subject) { normalize.Plan(s) }},
	"hash": {takesStructs: true, subject: func(a *analyzer, s *subject.Subject) {
		hash.Planner{Log: a.log, Model: a.model, Speller: a.speller, Lists: a.lists}.Plan(s)
	}},
	"owns": {phase: relationPhase, subject: func(a *analyzer, s *subject.Subject) {
		owns.Planner{Log: a.log, Kinds: a.kinds, Relations: a.relations}.Plan(s)
	}},
	"ref":     {phase: relationPhase, hasSites: true, unused: notReached, subject: func(a *analyzer, s *subject.Subject) { a.references().Plan(s) }},
	"namedBy": {phase: relationPhase, subject: func(a *analyzer, s *subject.Subject) { a.references().PlanNamedBy(s) }},
	"selects": {phase: relationPhase, hasSites: true, unused: notReached, subject: func(a *analyzer, s *subject.Subject) {
		selects.Planner{Log: a.log, Speller: a.speller, Kinds: a.kinds, Paths: a.paths, Sites: a.sites, Relations: a.relations}.Plan(s)
	}},
	"reads": {phase: relationPhase, subject: func(a *analyzer, s *subject.Subject) {
		reads.Planner{Log: a.log, Relations: a.relations}.Plan(s)
	}},
	"index": {phase: indexPhase, hasSites: true, unused: notReached, subject: func(a *analyzer, s *subject.Subject) {
		index.Planner{Log: a.log, Kinds: a.kinds, GoNames: a.goNames, Paths: a.paths, Sites: a.sites}.Plan(s)
	}},
	"controller": {phase: controllerPhase, subject: func(a *analyzer, s *subject.Subject) {
		controller.Planner{Log: a.log, Kinds: a.kinds, Functions: a.functions, Predicates: a.predicates()}.Plan(s)
	}},
	"cache": {output: func(a *analyzer, all []*load.Marker, subjects []*plan.Subject) plan.Feature {
		return cache.Planner{Log: a.log, Kinds: a.kinds, Functions: a.functions}.Plan(all, subjects)
	}},
	"resource": {unused: "no other marker of this output uses the type", describe: func(a *analyzer, marker *load.Marker) { a.kinds.AddResource(marker) }},

	// These markers generate no function. They change the comparisons that others ask for.
	"watch":     {unused: "no subject of this run both reaches this field and has an unnamed predicate; add +kube:predicate to the object's type"},
	"ignore":    {unused: notCompared},
	"unordered": {unused: notCompared},
	"compare":   {unused: notCompared},
}

// predicates returns the planner of +kube:predicate, which +kube:controller implies.
func (a *analyzer) predicates() predicate.Planner {
	return predicate.Planner{Log: a.log, Lists: a.lists, Filters: a.filters, Sites: a.sites}
}

// references returns the planner of +kube:ref and +kube:namedBy.
func (a *analyzer) references() ref.Planner {
	return ref.Planner{
		Log: a.log, Model: a.model, Speller: a.speller, Kinds: a.kinds, GoNames: a.goNames, Paths: a.paths, Sites: a.sites, Relations: a.relations,
	}
}
