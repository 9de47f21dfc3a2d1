// Package owns plans +kube:owns.
package owns

import (
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/relation"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:owns needs.
type Planner struct {
	Log       *finding.Log
	Kinds     *kind.Resolver
	Relations *relation.Planner
}

// Plan adds the features that a subject's +kube:owns markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	var all []*load.Marker
	for marker := range subject.MarkersOf[markers.Owns](s) {
		all = append(all, marker)
	}
	children := p.Relations.TargetsOf(all)
	for _, marker := range all {
		if ownership := p.ownership(s, marker, children[marker]); ownership != nil {
			s.Add(ownership)
		}
	}
}

func (p Planner) ownership(s *subject.Subject, marker *load.Marker, child relation.Target) *plan.Ownership {
	args := marker.Args.(markers.Owns)
	if len(args.Via) > markers.MaxViaKinds {
		p.Log.Errorf(marker.At("via", markers.MaxViaKinds, 0), "via lists %d kinds, and the limit is %d; watch a kind that is nearer to the owner", len(args.Via), markers.MaxViaKinds)
		return nil
	}
	chain, positions := []*kind.Kind{s.Kind}, []token.Pos{marker.Pos}
	for i, text := range args.Via {
		chain, positions = append(chain, p.Kinds.InArgument(marker, "via", i, text)), append(positions, marker.At("via", i, 0))
	}
	chain, positions = append(chain, child.Kind), append(positions, marker.At("type", 0, 0))
	if child.Kind == nil {
		return nil
	}

	ownership := &plan.Ownership{AnyOwner: args.Controller != nil && !*args.Controller}
	w := p.Relations.Relate(s, &ownership.Relation, "Owns", child, marker)
	// An owner that missed a change of owners would keep a child it has lost.
	ownership.Rules.IgnoreOwnerReferences = false
	for _, m := range w.Modifiers {
		if w.Metadata("ownerReferences").Covers(m.Route) {
			p.Log.Errorf(m.Pos, "an owner must see when a child gets another owner, so ownerReferences cannot be ignored here; remove this path")
		}
	}
	if slices.Contains(chain, nil) {
		return nil
	}

	for i, k := range chain {
		p.Kinds.NeedGroup(k.Kind, positions[i])
		if i > 0 {
			p.Kinds.NeedList(k, positions[i])
		}
		if i > 0 && i < len(chain)-1 {
			ownership.Via = append(ownership.Via, k.Kind)
		}
		if i > 1 && chain[i-1].Namespaced && !k.Namespaced {
			p.Log.Errorf(positions[i], "%s is cluster-scoped, so it cannot have an ownerReference to the namespaced %s before it; let %s own it directly, with +kube:owns:type=%s and no via",
				k.Name, chain[i-1].Name, s.Name, append(slices.Clone(args.Via), args.Type)[i-1])
		}
	}
	p.warnOfUnlikelyChain(chain, positions)
	ownership.AlwaysRecord = args.Record
	ownership.Recorded = args.Record || s.Kind.Namespaced && (args.CrossNamespace || !chain[1].Namespaced)
	p.checkRecord(s, marker, ownership)
	return ownership
}

// checkRecord reports the arguments that do not suit how a child names its owner.
func (p Planner) checkRecord(s *subject.Subject, marker *load.Marker, ownership *plan.Ownership) {
	const maxKindLength = 63 - len("-owner-uid")
	switch {
	case marker.Args.(markers.Owns).CrossNamespace && !s.Kind.Namespaced:
		p.Log.ClusterScoped(marker, "crossNamespace", s.Kind.Name, "an ownerReference reaches it from any namespace")
	case ownership.AlwaysRecord && ownership.AnyOwner:
		p.Log.Errorf(marker.At("controller", 0, 0), "with record=true a child names one owner, so that owner is its controller; remove controller=false, or use +kube:ref for an object that is shared")
	case ownership.Recorded && ownership.AnyOwner:
		p.Log.Errorf(marker.At("controller", 0, 0), "a child outside the namespace of a %s names one owner, in a label and an annotation, so that owner is its controller; remove controller=false, or use +kube:ref for an object that is shared", s.Kind.Name)
	case ownership.Recorded && len(s.Kind.Name) > maxKindLength:
		p.Log.Errorf(marker.Pos, "the owner's kind becomes part of a label's name, so it can have at most %d characters; shorten it", maxKindLength)
	}
}
