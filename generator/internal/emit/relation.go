package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// relationCode is the part of a relation's function that depends on its marker.
type relationCode struct {
	// supportType is the function's result, such as Ownership. The support code also
	// declares newOwnership and ownershipRules, with the subject and the other kind as type arguments.
	supportType string
	// fields are those of ownershipRules, and rulesField is the one that takes the other kind's predicateRules.
	fields     []jen.Code
	rulesField string
	// which follows the other kind in the comment, as in "that it controls". notes are further sentences, each after a space.
	which, notes string
}

// relation declares a relation's function, with all that the arguments of every relation ask for.
func (f *file) relation(s *plan.Subject, relation *plan.Relation, code relationCode) {
	fields := append([]jen.Code{keyed("name", jen.Lit(relation.Name))}, code.fields...)
	fields = withFlags(withFlag(fields, "metadataOnly", relation.MetadataOnly), relation.Flags)
	fields = append(fields, keyed(code.rulesField, f.rules(s, relation.Rules)))
	rules := f.generic(unexported(code.supportType)+"Rules", s.Kind, relation.Rules.Kind).Add(onLines(fields...))
	f.function(relation.Func, relationDoc(s, relation, code), f.generic(code.supportType, s.Kind, relation.Rules.Kind), f.support("new"+code.supportType).Call(rules))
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
	if !relation.MetadataOnly {
		return doc
	}
	doc += " Only metadata is watched"
	if !rules.EveryUpdate {
		doc += ", so any other watched path counts as changed on every update"
	}
	return doc + ". Read the " + other + " as PartialObjectMetadata, or through mgr.GetAPIReader(): " +
		"unless ManagerCache caches the kind as metadata, a typed read through the cached client uses a second informer, which may lag and return the old data."
}
