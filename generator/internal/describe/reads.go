package describe

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.reading) }

func (d describer) reading(reading *plan.Reading) Description {
	return d.relation(&reading.Relation, related{
		which: "that its last reconcile asked for", label: "read by Reconcile",
		relinks:        []string{"an update that moves it into or out of a List that the reconcile made"},
		notes:          []string{"Only a Get or List through the controller's Client or Reader counts."},
		ifMetadataOnly: "A whole " + d.name(reading.Rules.Kind) + " is read from the API server.",
	})
}
