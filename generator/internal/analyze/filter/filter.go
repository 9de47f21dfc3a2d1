// Package filter plans the rules by which events pass, for a predicate and for the other side of a relation.
package filter

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/compare"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/fieldpath"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner turns watch lists and conditions into rules.
type Planner struct {
	log      *finding.Log
	paths    *fieldpath.Resolver
	lists    *watchlist.Builder
	comparer *compare.Planner
}

// NewPlanner returns a planner whose comparisons go into comparer.
func NewPlanner(log *finding.Log, paths *fieldpath.Resolver, lists *watchlist.Builder, comparer *compare.Planner) *Planner {
	return &Planner{log: log, paths: paths, lists: lists, comparer: comparer}
}

// ForList plans the comparison of what w watches. complete is false if some path
// did not resolve. Then no other path is reported as having no effect.
func (p *Planner) ForList(w *watchlist.List, complete bool) *plan.Rules {
	w.DropRepeatedPaths()
	rules := &plan.Rules{Kind: w.Kind.Kind, Watched: w.UnignoredSummary(), ComparesBulk: w.MeetsBulk()}
	if !p.lists.HasPlainMetadata(w) {
		return rules
	}
	if w.Related {
		p.comparer.CheckFieldMarkers(w.Kind.Object) // A subject's are checked already.
	}
	finalizers, owners := w.Metadata("finalizers"), w.Metadata("ownerReferences")
	rules.IgnoreFinalizers, rules.IgnoreOwnerReferences = w.Ignores(finalizers), w.Ignores(owners)
	rules.Ignored = w.IgnoredPaths()
	if complete {
		p.lists.CheckPaths(w, finalizers, owners)
	}
	w.DropImpliedGeneration()
	rules.Overlooked = w.Overlooked()
	rules.Lines, rules.Guard = p.comparer.Lines(w)
	return rules
}

// ForPredicate plans a +kube:predicate that watches w. errorsBefore is the count of errors from before w was made.
func (p *Planner) ForPredicate(w *watchlist.List, marker *load.Marker, args markers.Predicate, errorsBefore int) *plan.Rules {
	rules, skip := &plan.Rules{Kind: w.Kind.Kind, EveryUpdate: true}, p.skipped(marker, args)
	if !args.EveryUpdate {
		p.lists.AddIgnored(w, marker, args.Ignore)
		p.lists.AddUnordered(w, marker, args.Unordered)
		keepsGenerationOut := w.TakeIgnoredGeneration()
		rules = p.ForList(w, p.log.Errors() == errorsBefore)
		if !keepsGenerationOut && w.NeedsGeneration() && !slices.Contains(skip, "update") {
			rules.Generation, rules.Status = true, w.Kind.StatusInGeneration()
		}
		if rules.Marker = marker.Text; marker.Name != "predicate" {
			rules.Marker = markers.Prefix + "predicate" // +kube:controller implies it.
		}
	}
	only, when := p.paths.Conditions(w.Kind, marker, "only", args.Only), p.paths.Conditions(w.Kind, marker, "when", args.When)
	becomes := p.paths.Conditions(w.Kind, marker, "becomes", args.Becomes)
	p.paths.CheckConsistent(slices.Concat(only, when, becomes))
	rules.Only, rules.When, rules.Becomes = fieldpath.TestsOf(only), fieldpath.TestsOf(when), fieldpath.TestsOf(becomes)
	rules.Skip, rules.DropDeletes = skip, args.DropDeletes
	return rules
}

func (p *Planner) skipped(marker *load.Marker, args markers.Predicate) (kinds []string) {
	known := []string{"create", "update", "generic", "resync"}
	for i, name := range args.Skip {
		switch at := marker.At("skip", i, 0); {
		case name == "delete":
			p.log.Errorf(at, "skip never drops a deletion; if you must drop Delete events, write dropDeletes=true")
		case !slices.Contains(known, name):
			p.log.Errorf(at, "unknown kind of event %q; %s", name, markers.Suggest(name, known))
		case !slices.Contains(kinds, name):
			for _, arg := range []string{"fields", "also", "everyUpdate"} {
				if name == "update" && marker.Has(arg) {
					p.log.Warnf(at, "skip=update drops the updates that %s= is there to pass; remove one, or write skip=resync", arg)
				}
			}
			kinds = append(kinds, name)
		}
	}
	return kinds
}
