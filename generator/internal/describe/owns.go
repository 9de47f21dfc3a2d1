package describe

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.ownership) }

func (d describer) ownership(ownership *plan.Ownership) Description {
	r := related{which: "that it controls", label: "owned", ifMetadataOnly: "List returns PartialObjectMetadata."}
	if ownership.AnyOwner {
		r.which = "that it owns, alone or with others"
	}
	if rules := ownership.Rules; rules.IgnoreOwnerReferences || len(rules.Only)+len(rules.When)+len(rules.Skip) > 0 {
		r.notes = append(r.notes, "An update that gives the "+d.name(rules.Kind)+" another "+d.name(d.subject.Kind)+" always passes.")
	}
	if len(ownership.Via) > 0 {
		r.which += ", through " + Series(each(ownership.Via, d.one), "and")
		r.notes = append(r.notes, "It also enqueues the "+d.name(d.subject.Kind)+" when an object in between is created, is deleted or gets another owner.")
	}
	if ownership.AlwaysRecord {
		r.label = "labelled"
		r.notes = append(r.notes, "Each "+d.name(ownership.Chain()[0])+" names its "+d.name(d.subject.Kind)+
			" in a label and an annotation, so it may be in any namespace or cluster. The garbage collector does not follow those, so a finalizer has to call Cleanup.")
	} else if ownership.Recorded {
		r.label = "owned, or labelled"
		r.notes = append(r.notes, "Each "+d.name(ownership.Chain()[0])+" outside the namespace of its "+d.name(d.subject.Kind)+
			" names it in a label and an annotation. The garbage collector does not follow those, so a finalizer has to call Cleanup.")
	}
	return d.relation(&ownership.Relation, r)
}
