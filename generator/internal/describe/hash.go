package describe

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.hasher) }

func (d describer) hasher(hasher *plan.Hasher) (e Description) {
	switch one := d.one(d.subject.Kind); {
	case hasher.Hashed == nil && hasher.OfStruct:
		e.Summary = "hashes " + one + "."
	case hasher.Hashed == nil:
		e.Summary = "hashes " + one + ", except its apiVersion, kind, metadata and status."
	case slices.Contains(hasher.Hashed, "*"):
		e.Summary = "hashes " + one + ", with its metadata and status."
	default:
		e.Summary = "hashes " + Series(each(hasher.Hashed, d.Code), "and") + " of " + one + "."
	}
	for _, path := range hasher.Ignored {
		e.note("The hash stays the same after a change to " + d.Code(path) + ".")
	}
	for _, overlooked := range hasher.Overlooked {
		e.note("The hash stays the same after " + d.overlookedChange(overlooked) + ".")
	}
	if hasher.NeedsKey {
		e.note("It covers a Secret's data, so it needs a key: call Keyed, and then Sum.")
	}
	return e
}
