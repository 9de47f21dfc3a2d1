package describe

import (
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.naming) }

func (d describer) naming(naming *plan.Naming) Description {
	return d.relation(&naming.Relation, related{
		which: "that names it in " + Series(naming.Places(d.Code, d.holds), "or"), label: "names it in " + strings.Join(naming.Paths(), ", "),
		relinks:        []string{"every update that names another " + d.name(d.subject.Kind) + ", which enqueues the old and the new one"},
		ifMetadataOnly: "List returns PartialObjectMetadata.",
	})
}
