package describe

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.reference) }

func (d describer) reference(reference *plan.Reference) Description {
	referrer, target := d.subject.Kind, reference.Rules.Kind
	places, paths := Series(reference.Places(d.Code, d.holds), "or"), strings.Join(reference.Paths(), ", ")
	e := d.relation(&reference.Relation, related{
		which: "that it names in " + places, label: "named in " + paths,
		ifMetadataOnly: "Get reads the whole " + d.name(target) + " from the API server.",
	})
	if d.isUsedTowards(target) {
		e.Summary = "has two uses. Its ToTargets and TargetHandler enqueue " + d.one(target) + " for every event of each " + d.name(referrer) +
			" that names it in " + places + ". Its Source " + e.Summary
		e.Flow = &Flow{[]*plan.Kind{referrer}, target, "names it in " + paths}
	}
	return e
}

// isUsedTowards reports whether the operator seems to reconcile a reference's targets, and not its subject.
func (d describer) isUsedTowards(target *plan.Kind) bool {
	hasController := func(kind *plan.Kind) bool {
		return slices.ContainsFunc(d.pkg.Subjects, func(s *plan.Subject) bool { return s.Kind == kind && plan.FeaturesOf[*plan.Controller](s) != nil })
	}
	isOwn := func(kind *plan.Kind) bool { return slices.Contains(d.pkg.Sources, kind.Type.ImportPath) }
	return !hasController(d.subject.Kind) && (hasController(target) || isOwn(target) && !isOwn(d.subject.Kind))
}
