package emit

import (
	"reflect"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).reference) }

func (f *file) reference(s *plan.Subject, reference *plan.Reference) {
	names, declarePodParts := f.namesFields(s.Kind, reference)
	if reference.MetadataOnly {
		names = append(names, keyed("ReadWhole", f.runtime("whole.Read")), keyed("Split", f.runtime("split.Reader")))
	}
	f.relation(s, reference, relationCode{result: "Reference", pkg: "ref", rulesField: "Target", fields: append([]jen.Code{keyed("Referrer", f.subjectKind(s))}, names...)})
	declarePodParts()
}

// namesFields returns the fields that say what a referrer names, and a function that declares what those call.
func (f *file) namesFields(referrer *plan.Kind, reference *plan.Reference) (fields []jen.Code, declarePodParts func()) {
	parts := plan.PodPartsOf(reference.Sites)
	code := refCode{file: f}
	if parts != nil {
		code.parts = f.podPartNames()
	}
	fields = []jen.Code{keyed("Index", jen.Lit(reference.Index))}
	var conditional []jen.Code
	for _, sites := range byConditions(reference.Sites) {
		names := keyed("Names", f.collector(referrer, "names", f.qualified(typesPackage, "NamespacedName"), code.statements(sites)...))
		if when := sites[0].When; when == nil {
			fields = append(fields, names)
		} else {
			conditional = append(conditional, onLines(append(f.withTests(nil, "When", referrer, when), names)...))
		}
	}
	if conditional != nil {
		fields = append(fields, keyed("Conditional", jen.Index().Add(f.generic("ref.ConditionalNames", referrer)).Values(conditional...)))
	}
	return fields, func() { code.declarePodParts(parts) }
}

// byConditions groups the sites that have the same tests, in their order.
func byConditions(sites []plan.RefSite) (groups [][]plan.RefSite) {
	for _, site := range sites {
		at := slices.IndexFunc(groups, func(group []plan.RefSite) bool { return reflect.DeepEqual(group[0].When, site.When) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], site)
	}
	return groups
}
