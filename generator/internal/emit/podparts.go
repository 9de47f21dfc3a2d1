package emit

import (
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// podPartNames names the package's functions for Pod parts, by their IDs.
func (f *file) podPartNames() map[string]string {
	parts := map[string]*plan.PodPart{}
	for _, s := range f.plan.Subjects {
		references := plan.FeaturesOf[*plan.Reference](s)
		for _, naming := range plan.FeaturesOf[*plan.Naming](s) {
			references = append(references, &naming.Reference)
		}
		for _, reference := range references {
			for _, part := range plan.PodPartsOf(reference.Sites) {
				parts[part.ID] = part
			}
		}
	}
	chosen := map[string]bool{}
	taken := func(name string) bool { return chosen[name] || f.names.taken(name) }
	return assign(slices.Sorted(maps.Keys(parts)), chosen, taken, func(id string) []string {
		prefix := unexported(parts[id].Kind) + "sIn"
		return []string{prefix + typeWords(parts[id].Type, nil), prefix + typeWords(parts[id].Type, f.names.packages)}
	})
}

// declarePodParts declares the functions that no earlier reference has needed.
func (c refCode) declarePodParts(parts []*plan.PodPart) {
	for _, part := range parts {
		name := c.parts[part.ID]
		if c.needs[name] {
			continue
		}
		c.needs[name] = true
		result := jen.Id("names").Index().Add(c.qualified(typesPackage, "NamespacedName"))
		c.declare(wrap(name+" returns the "+part.Kind+"s that "+describe.One(typeWords(part.Type, nil))+" names."),
			jen.Func().Id(name).Params(jen.Id("obj").Add(c.pointerTo(part.Type))).Params(result).
				Block(append(c.statements(part.Sites), jen.Return(jen.Id("names")))...))
	}
}
