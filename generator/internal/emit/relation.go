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
	// which follows the other kind in the comment, as in "that it controls". notes are further sentences, each after a space.
	which, notes string
	// ifMetadataOnly says how to read the other kind then.
	ifMetadataOnly string
}

// relation declares a relation's function, with all that the arguments of every relation ask for.
func (f *file) relation(s *plan.Subject, relation *plan.Relation, code relationCode) {
	fields := append([]jen.Code{keyed("Name", jen.Lit(relation.Name))}, code.fields...)
	fields = withFlags(withFlag(fields, "MetadataOnly", relation.MetadataOnly && code.build == ""), relation.Flags)
	fields = append(fields, keyed(code.rulesField, f.rules(s, relation.Rules)))
	rules := f.generic(code.pkg+".Rules", s.Kind, relation.Rules.Kind).Add(onLines(fields...))
	f.function(relation.Func, relationDoc(s, relation, code), f.generic(code.result, s.Kind, relation.Rules.Kind), f.runtime(code.pkg+"."+cmp.Or(code.build, "New")).Call(rules))
}

func relationDoc(s *plan.Subject, relation *plan.Relation, code relationCode) string {
	rules, other := relation.Rules, relation.Rules.Kind.Name
	doc := "enqueues " + one(s.Kind.Name) + " when " + one(other) + " " + code.which
	switch changes := changesOf(rules); {
	case rules.Only != nil || rules.When != nil || rules.Becomes != nil || rules.Skip != nil:
		doc += " has an event that its predicate passes. That " + predicateDoc(other, rules)
	case rules.EveryUpdate:
		doc += " is created, updated or deleted. Every update passes, whatever it changes."
	case changes == "":
		doc += " is created or deleted."
	default:
		doc += " is created or deleted, or changes " + changes + "." + exceptionsOf(rules)
	}
	doc += code.notes + wordsOf(relation.Flags)
	if rules.Unstructured {
		doc += " Each " + other + " is watched as Unstructured."
	}
	if !relation.MetadataOnly {
		return doc
	}
	doc += " Only metadata is watched"
	if !rules.EveryUpdate {
		doc += ", so any other watched path counts as changed on every update"
	}
	return doc + "." + code.ifMetadataOnly
}
