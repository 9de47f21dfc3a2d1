package describe

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.normalizer) }

func (d describer) normalizer(*plan.Normalizer) Description {
	return Description{Summary: "wraps handlers and predicates so that a deleted " + d.name(d.subject.Kind) + " always reaches them with a deletion timestamp."}
}
