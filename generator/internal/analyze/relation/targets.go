package relation

import (
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/load"
)

// Target is the kind that a relation watches, and the end of its function's name.
type Target struct {
	Kind *kind.Kind
	Name string
}

// TargetsOf resolves type= and name= for a subject's markers of one relation.
// Kinds that would get the same default name get a prefix. A marker whose type does not resolve is left out.
func (p *Planner) TargetsOf(all []*load.Marker) map[*load.Marker]Target {
	targets, claimOf := map[*load.Marker]Target{}, map[*kind.Kind]*naming.Claim{}
	var claims []*naming.Claim
	var byDefault []*load.Marker
	for _, marker := range all {
		k := p.kinds.InArgument(marker, "type", 0, marker.Relation.Type)
		if k == nil {
			continue
		}
		own, chosen := p.kinds.NameOf(k)
		name := naming.NameOf(p.log, marker, marker.Relation.Name, own)
		if targets[marker] = (Target{k, name}); name != own {
			continue
		}
		if claimOf[k] == nil {
			claimOf[k] = naming.NewClaim(k.Kind, own, chosen, "")
			claims = append(claims, claimOf[k])
		}
		if byDefault = append(byDefault, marker); marker.Has("name") {
			claimOf[k].Choose()
		}
	}
	naming.Qualify(claims)
	for _, marker := range byDefault {
		t := targets[marker]
		targets[marker] = Target{t.Kind, claimOf[t.Kind].FullName()}
	}
	return targets
}
