package emit

import (
	"cmp"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// relationCode is the part of a relation's function that depends on its marker.
type relationCode struct {
	// result is the function's type, such as Ownership. pkg is the runtime's package that has
	// its Rules, with the subject and the other kind as type arguments, and build the function that takes those, if it is not New.
	result, pkg, build string
	// fields are those of the Rules, and rulesField is the one that takes the other kind's filter.Rules.
	fields     []jen.Code
	rulesField string
}

// relation declares a relation's function, with all that the arguments of every relation ask for.
func (f *file) relation(s *plan.Subject, feature plan.Related, code relationCode) {
	relation := feature.Shared()
	fields := append([]jen.Code{keyed("Name", jen.Lit(relation.Name))}, code.fields...)
	fields = withFlags(withFlag(fields, "MetadataOnly", relation.MetadataOnly && code.build == ""), relation.Flags)
	fields = append(fields, keyed(code.rulesField, f.rules(s, relation.Rules)))
	rules := f.generic(code.pkg+".Rules", s.Kind, relation.Rules.Kind).Add(onLines(fields...))
	f.function(s, feature, f.generic(code.result, s.Kind, relation.Rules.Kind), f.runtime(code.pkg+"."+cmp.Or(code.build, "New")).Call(rules))
}
