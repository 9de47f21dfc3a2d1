package analyze

import (
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["owns"] = planner{subject: (*analyzer).ownerships, phase: relationPhase}
}

func (a *analyzer) ownerships(s *subject) {
	var all []*load.Marker
	for marker := range markersOf[markers.Owns](s) {
		all = append(all, marker)
	}
	children := a.targetsOf(all)
	for _, marker := range all {
		if ownership := a.ownership(s, marker, children[marker]); ownership != nil {
			s.add(ownership)
		}
	}
}

func (a *analyzer) ownership(s *subject, marker *load.Marker, child target) *plan.Ownership {
	args := marker.Args.(markers.Owns)
	if len(args.Via) > markers.MaxViaKinds {
		a.errorf(marker.At("via", markers.MaxViaKinds, 0), "via lists %d kinds, and the limit is %d; watch a kind that is nearer to the owner", len(args.Via), markers.MaxViaKinds)
		return nil
	}
	chain, positions := []*kind{s.kind}, []token.Pos{marker.Pos}
	for i, text := range args.Via {
		chain, positions = append(chain, a.kindIn(marker, "via", i, text)), append(positions, marker.At("via", i, 0))
	}
	chain, positions = append(chain, child.kind), append(positions, marker.At("type", 0, 0))
	if child.kind == nil {
		return nil
	}

	ownership := &plan.Ownership{AnyOwner: args.Controller != nil && !*args.Controller}
	w := a.relate(s, &ownership.Relation, "Owns", child, marker)
	// An owner that missed a change of owners would keep a child it has lost.
	ownership.Rules.IgnoreOwnerReferences = false
	for _, m := range w.modifiers {
		if w.metadata("ownerReferences").Covers(m.route) {
			a.errorf(m.pos, "an owner must see when a child gets another owner, so ownerReferences cannot be ignored here; remove this path")
		}
	}
	if slices.Contains(chain, nil) {
		return nil
	}

	for i, k := range chain {
		a.needGroup(k.Kind, positions[i])
		if i > 0 {
			a.needList(k, positions[i])
		}
		if i > 0 && i < len(chain)-1 {
			ownership.Via = append(ownership.Via, k.Kind)
		}
		if i > 1 && chain[i-1].Namespaced && !k.Namespaced {
			a.errorf(positions[i], "%s is cluster-scoped, so it cannot have an ownerReference to the namespaced %s before it; let %s own it directly, with +kube:owns:type=%s and no via",
				k.Name, chain[i-1].Name, s.name, append(slices.Clone(args.Via), args.Type)[i-1])
		}
	}
	a.warnOfUnlikelyChain(chain, positions)
	ownership.Recorded = s.kind.Namespaced && (args.CrossNamespace || !chain[1].Namespaced)
	a.checkRecord(s, marker, ownership)
	return ownership
}

// checkRecord reports the arguments that do not suit how a child names its owner.
func (a *analyzer) checkRecord(s *subject, marker *load.Marker, ownership *plan.Ownership) {
	const maxKindLength = 63 - len("-owner-uid")
	switch {
	case marker.Args.(markers.Owns).CrossNamespace && !s.kind.Namespaced:
		a.errorf(marker.At("crossNamespace", 0, 0), "%s is cluster-scoped, so an ownerReference reaches it from any namespace; remove crossNamespace", s.kind.Name)
	case ownership.Recorded && ownership.AnyOwner:
		a.errorf(marker.At("controller", 0, 0), "a child outside the namespace of a %s names one owner, in a label and an annotation, so that owner is its controller; remove controller=false, or use +kube:ref for an object that is shared", s.kind.Name)
	case ownership.Recorded && len(s.kind.Name) > maxKindLength:
		a.errorf(marker.Pos, "the owner's kind becomes part of a label's name, so it can have at most %d characters; shorten it", maxKindLength)
	}
}
