package relation

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// namedPredicate returns the +kube:predicate that a relation's predicate= names. It
// is among this output's markers, or on the other kind's type. It returns nil after reporting why there is none.
func (p *Planner) namedPredicate(k *kind.Kind, relation *load.Marker) *load.Marker {
	var candidates []*load.Marker
	for _, s := range p.allSubjects {
		if s.Kind == k {
			candidates = append(candidates, s.Markers...)
		}
	}
	candidates = append(candidates, p.universe.NotesOn(k.TypeName).Markers...)

	wanted, at := relation.Relation.Predicate, relation.At("predicate", 0, 0)
	var found *load.Marker
	var names []string
	for _, marker := range candidates {
		args, ok := marker.Args.(markers.Predicate)
		if !ok || args.Name == "" || marker == found {
			continue
		}
		if name := naming.NameOf(p.log, marker, args.Name, ""); name != wanted && args.Name != wanted {
			names = append(names, name)
		} else if found == nil {
			found = marker
		} else {
			p.log.Errorf(at, "%s has two predicates named %s, at %s and %s; rename one", k.Name, wanted, p.log.Place(found.Pos), p.log.Place(marker.Pos))
		}
	}
	switch slices.Sort(names); {
	case found != nil, p.log.Lacks("predicate"):
	case names == nil:
		p.log.Errorf(at, "%s has no named predicate; put +kube:predicate:name=%s on its type, or add this package-level marker: // +kube:predicate:for=%s,name=%[2]s,fields=PATHS", k.Name, wanted, relation.Relation.Type)
	default:
		p.log.Errorf(at, "%s has no predicate named %q; %s", k.Name, wanted, markers.Suggest(wanted, slices.Compact(names)))
	}
	return found
}
