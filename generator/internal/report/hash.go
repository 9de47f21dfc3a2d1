package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).hasher) }

func (s *section) hasher(hasher *plan.Hasher) {
	hashed := "every top-level field except apiVersion, kind, metadata and status"
	if hasher.Hashed != nil {
		hashed = join(hasher.Hashed, ", ", code)
	} else if hasher.OfStruct {
		hashed = "every field"
	}
	if hasher.Ignored != nil {
		hashed += ", without " + join(hasher.Ignored, ", ", code)
	}
	if hasher.NeedsKey {
		hashed += ", with a key"
	}
	s.notes = append(s.notes, call(hasher.Func)+" hashes "+hashed+". It causes no reconcile.")
}
