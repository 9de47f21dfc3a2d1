// Package relation plans the arguments that +kube:owns, +kube:ref, +kube:namedBy, +kube:selects and +kube:reads share.
package relation

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/filter"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner plans the relations of one output package.
type Planner struct {
	log         *finding.Log
	universe    *load.Universe
	kinds       *kind.Resolver
	lists       *watchlist.Builder
	filters     *filter.Planner
	allSubjects []*subject.Subject
}

// NewPlanner returns a planner that looks for a named predicate among allSubjects.
func NewPlanner(log *finding.Log, universe *load.Universe, kinds *kind.Resolver, lists *watchlist.Builder, filters *filter.Planner, allSubjects []*subject.Subject) *Planner {
	return &Planner{log: log, universe: universe, kinds: kinds, lists: lists, filters: filters, allSubjects: allSubjects}
}

// Relate plans the arguments that all relations take, for the markers that share one
// function, and declares it as <Subject><verb><Name>. It returns what is watched of the target.
func (p *Planner) Relate(s *subject.Subject, relation *plan.Relation, verb string, to Target, all ...*load.Marker) *watchlist.List {
	if relation.MetadataOnly = all[0].Relation.MetadataOnly; relation.MetadataOnly {
		p.kinds.NeedGroup(to.Kind.Kind, all[0].At("metadataOnly", 0, 0))
	}
	first, everyUpdate := all[0].Relation, false
	for _, marker := range all {
		args := marker.Relation
		if args.EveryUpdate {
			p.log.RefuseBeside(marker, "everyUpdate", "passes every update", "fields", "ignore", "predicate")
		} else if args.Predicate != "" {
			p.log.RefuseBeside(marker, "predicate", "says which updates pass", "fields", "ignore")
		}
		if everyUpdate = everyUpdate || args.EveryUpdate; args.Optional != first.Optional || args.Predicate != first.Predicate {
			p.log.Disagree(marker, all[0], "generate one watch", "optional or predicate")
		} else if args.Unstructured != first.Unstructured {
			p.log.Disagree(marker, all[0], "generate one watch", "unstructured")
		}
	}
	if first.Optional {
		p.checkOptional(s, to.Kind, all[0])
		relation.Flags = append(relation.Flags, plan.Flag{Field: "optional", Words: "If the CRD of " + to.Kind.Name + " is missing, the watch starts once it is installed."})
	}

	w, quoted := &watchlist.List{Kind: to.Kind, At: all[0].Pos}, all
	relation.Rules = &plan.Rules{Kind: to.Kind.Kind, EveryUpdate: true}
	switch errorsBefore := p.log.Errors(); {
	case everyUpdate:
	case first.Predicate != "":
		if marker := p.namedPredicate(to.Kind, all[0]); marker != nil {
			args := marker.Args.(markers.Predicate)
			borrowed := p.lists.OfPredicate(to.Kind, marker, args)
			borrowed.Related = true
			relation.Rules = p.filters.ForPredicate(borrowed, marker, args, errorsBefore)
			relation.Rules.DropDeletes = false // A relation passes every deletion.
			quoted = slices.Concat(all, []*load.Marker{marker}, borrowed.FieldMarkers())
		}
	case slices.ContainsFunc(all, namesNoPaths):
		// A cache may strip any field, so only markers that name fields can rely on comparing them.
		relation.Rules.Watched = []string{"*"}
		if slices.ContainsFunc(all, func(marker *load.Marker) bool { return !namesNoPaths(marker) }) {
			w = p.lists.OfRelation(to.Kind, all) // It reports the mistakes in the other markers' paths.
		}
	default:
		w = p.lists.OfRelation(to.Kind, all)
		relation.Rules = p.filters.ForList(w, p.log.Errors() == errorsBefore)
		relation.Rules.Marker, quoted = all[0].Text, slices.Concat(all, w.FieldMarkers())
	}
	if relation.Rules.Unstructured = first.Unstructured; first.Unstructured && first.MetadataOnly {
		p.log.Errorf(all[0].At("unstructured", 0, 0), "a watch holds its objects as metadata or as Unstructured, not both; remove one of the two")
	} else if first.Unstructured {
		p.kinds.NeedGroup(to.Kind.Kind, all[0].At("unstructured", 0, 0))
	}
	s.Declare(&relation.Func, verb+to.Name, quoted...)
	return w
}

func namesNoPaths(marker *load.Marker) bool {
	return !marker.Has("fields") && !marker.Has("ignore")
}

// checkOptional warns of a kind that cannot be missing while the controller runs.
func (p *Planner) checkOptional(s *subject.Subject, other *kind.Kind, marker *load.Marker) {
	if other == s.Kind {
		p.log.Warnf(marker.At("optional", 0, 0), "the controller of %s cannot start without its own CRD, so optional has no effect; remove it", s.Name)
	}
}
