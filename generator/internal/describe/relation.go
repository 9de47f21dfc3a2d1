package describe

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// related is the part of a relation's description that depends on its marker.
type related struct {
	// which follows the other kind, as in "that it controls". label says the same on an arrow, in plain text.
	which, label string
	// relinks names the updates that change whom an object enqueues, unless they are a change of owners.
	relinks []string
	notes   []string
	// ifMetadataOnly says how the other kind is read then.
	ifMetadataOnly string
}

// relation describes what the arguments of every relation ask for.
func (d describer) relation(relation *plan.Relation, r related) Description {
	rules := relation.Rules
	e := d.events("enqueues "+d.one(d.subject.Kind)+" for the events of each "+d.name(rules.Kind)+" "+r.which+".", rules, r.relinks...)
	e.Notes = slices.Concat(e.Notes, r.notes, each(relation.Flags, func(flag plan.Flag) string { return d.Prose(flag.Words) }))
	switch {
	case relation.MetadataOnly && rules.EveryUpdate:
		e.note("Only metadata is watched. " + r.ifMetadataOnly)
	case relation.MetadataOnly:
		e.note("Only metadata is watched, so any other path above counts as changed in every update. " + r.ifMetadataOnly)
	case rules.Unstructured:
		e.note("Each " + d.name(rules.Kind) + " is watched as Unstructured.")
	}
	e.Flow = &Flow{append(slices.Clone(relation.Via), rules.Kind), d.subject.Kind, r.label}
	slices.Reverse(e.Flow.Kinds)
	return e
}
