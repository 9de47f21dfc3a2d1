package emit

import (
	"reflect"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).reference) }

func (f *file) reference(s *plan.Subject, reference *plan.Reference) {
	parts := plan.PodPartsOf(reference.Sites)
	code := refCode{file: f}
	if parts != nil {
		code.parts = f.podPartNames()
	}
	fields := []jen.Code{keyed("Referrer", f.kind(s.Kind)), keyed("Index", jen.Lit(reference.Index))}
	var conditional []jen.Code
	for _, sites := range byConditions(reference.Sites) {
		names := keyed("Names", f.collector(s.Kind, "names", f.qualified(typesPackage, "NamespacedName"), code.statements(sites)...))
		if when := sites[0].When; when == nil {
			fields = append(fields, names)
		} else {
			conditional = append(conditional, onLines(append(f.withTests(nil, "When", s.Kind, when), names)...))
		}
	}
	if conditional != nil {
		fields = append(fields, keyed("Conditional", jen.Index().Add(f.generic("ref.ConditionalNames", s.Kind)).Values(conditional...)))
	}
	f.relation(s, reference, relationCode{result: "Reference", pkg: "ref", rulesField: "Target", fields: fields})
	code.declarePodParts(parts)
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
