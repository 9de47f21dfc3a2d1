package controller

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// This file resolves a controller's predicate= and relations=.

// primary returns the predicate for a controller's own kind, or nil after reporting why there is none.
func (p Planner) primary(s *subject.Subject, marker *load.Marker) *plan.Predicate {
	wanted := marker.Args.(markers.Controller).Predicate
	if wanted == "" {
		// A predicate that was rejected may be the unnamed one, and leave out what the default cannot compare.
		if s.Unnamed == nil && !p.Log.Lacks("predicate") {
			s.Planned.Features = slices.Insert(s.Planned.Features, 0, plan.Feature(p.Predicates.Predicate(s, marker, markers.Predicate{})))
		}
		return s.Unnamed
	}
	var names []string
	for _, predicate := range plan.FeaturesOf[*plan.Predicate](s.Planned) {
		name := strings.TrimSuffix(p.Functions.SuffixOf(&predicate.Func), "Predicate")
		if name == strings.ToUpper(wanted[:1])+wanted[1:] {
			return predicate
		} else if name != "" {
			names = append(names, name)
		}
	}
	switch at := marker.At("predicate", 0, 0); {
	case p.Log.Lacks("predicate"):
	case names == nil:
		p.Log.Errorf(at, "%s has no named predicate; add +kube:predicate:name=%s beside this marker", s.Name, wanted)
	default:
		p.Log.Errorf(at, "%s has no predicate named %q; %s", s.Name, wanted, markers.Suggest(wanted, names))
	}
	return nil
}

// relations returns the relations that a controller sets up, in the order of the output.
func (p Planner) relations(s *subject.Subject, marker *load.Marker) []plan.Related {
	all, wanted := plan.FeaturesOf[plan.Related](s.Planned), marker.Args.(markers.Controller).Relations
	if !marker.Has("relations") {
		return all
	}
	var names []string
	for _, related := range all {
		names = append(names, p.Functions.SuffixOf(related.Function()))
	}
	for i, name := range wanted {
		short := strings.TrimSuffix(strings.TrimPrefix(name, s.Name), "()")
		switch at := marker.At("relations", i, 0); {
		case slices.Index(wanted, name) < i:
			p.Log.Errorf(at, "%s is listed twice; remove one", name)
		case slices.Contains(names, name):
		case slices.Contains(names, short):
			p.Log.Errorf(at, "a relation goes by its function's name without the subject; write %s", short)
		case p.Log.Lacks(markers.Names()...) || s.HasFaultyRelation:
		case names == nil:
			p.Log.Errorf(at, "%s has no relation; add a marker such as +kube:owns, or remove relations=", s.Name)
		default:
			p.Log.Errorf(at, "%s has no relation %q; %s", s.Name, name, markers.Suggest(name, names))
		}
	}
	return slices.DeleteFunc(all, func(related plan.Related) bool {
		return !slices.Contains(wanted, p.Functions.SuffixOf(related.Function()))
	})
}

// warnOfUnusedRelations warns of each relation that every relations= leaves out.
func (p Planner) warnOfUnusedRelations(s *subject.Subject, controllers []*plan.Controller) {
	for _, related := range plan.FeaturesOf[plan.Related](s.Planned) {
		if !slices.ContainsFunc(controllers, func(controller *plan.Controller) bool { return slices.Contains(controller.Relations, related) }) {
			p.Log.Warnf(p.Functions.MarkerOf(related.Function()).Pos, "no controller of %s sets up this watch; add %s to a relations=, and call Without where it is not wanted",
				s.Name, p.Functions.SuffixOf(related.Function()))
		}
	}
}
