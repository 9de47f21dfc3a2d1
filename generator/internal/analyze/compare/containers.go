package compare

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// intoItems returns the hop to the items that are compared, and the scope with that hop taken off its rest.
func (s scope) intoItems(container *apitype.Type) (apitype.Hop, scope) {
	if len(s.rest) == 0 {
		return apitype.EachHop(container), s
	}
	hop := s.rest[0]
	s.rest = s.rest[1:]
	return hop, s
}

// compareLists compares the items that the scope selects. An exception either
// filters its items out, or becomes a case of a switch, so that their order still counts.
func (p *Planner) compareLists(t *apitype.Type, s scope) plan.Comparison {
	hop, s := s.intoItems(t)
	items := s.enter(hop)
	list := plan.List{Elem: p.compare(t.Elem, items), Type: p.speller.Spell(t.Elem), IsArray: t.IsArray()}
	if list.Elem == nil {
		return nil
	}
	if hop.Match != nil {
		list.Filter = append(list.Filter, *hop.Match)
	}

	var cases []plan.Case
	anyItem := items // It gathers the modifiers that apply to at least one item.
	for _, exception := range s.modifiers.Exceptions(hop) {
		special := s.enter(exception)
		special.modifiers = append(special.modifiers, items.modifiers...)
		match, then := *exception.Match, p.compare(t.Elem, special)
		if then == nil {
			match.Negated = true
			list.Filter = append(list.Filter, match)
			continue
		}
		cases = append(cases, plan.Case{Match: match, Then: then})
		anyItem.modifiers = append(slices.Clip(anyItem.modifiers), special.modifiers...)
	}
	if cases != nil {
		list.Elem = plan.Switch{Cases: cases, Default: list.Elem}
	}
	if s.modifiers.IsUnordered() {
		list.Unordered = bucketing(t, anyItem)
	}
	if list.Type == nil && needsItemType(list) {
		p.log.Errorf(s.field.Var.Pos(), "cannot select the items of %s or compare them in any order, because the output package cannot name their type; give that type an exported name", s.field.Var.Name())
	}
	return list
}

// needsItemType reports whether the code for a list has a function that takes an item.
func needsItemType(list plan.List) bool {
	_, hasCases := list.Elem.(plan.Switch)
	return hasCases || list.Filter != nil || list.Unordered != nil && list.Elem != plan.Identical
}

// compareMaps compares the entries that the scope selects, and those of each exception separately.
func (p *Planner) compareMaps(t *apitype.Type, s scope) plan.Comparison {
	hop, s := s.intoItems(t)
	var all plan.All
	for _, keys := range append([]apitype.Hop{hop}, s.modifiers.Exceptions(hop)...) {
		all = appendComparison(all, p.compareEntries(t, keys, s))
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	default:
		return all
	}
}

// compareEntries compares the entries of a map that keys leads to, except those that a narrower exception picks.
func (p *Planner) compareEntries(t *apitype.Type, keys apitype.Hop, s scope) plan.Comparison {
	if keys.Kind == plan.StepKey {
		// The wider path that this key is an exception to sees the key come and go, whatever its value.
		then := p.compare(t.Elem, s.enter(keys))
		if then == nil {
			return nil
		}
		return plan.At{Steps: apitype.Route{keys}.Steps(), Then: then}
	}
	entries := plan.Map{Elem: p.compare(t.Elem, s.enter(keys)), Type: p.speller.Spell(t.Elem), KeyType: p.speller.Spell(t.Key), Prefix: keys.Key}
	for _, exception := range s.modifiers.Exceptions(keys) {
		pattern := exception.Key
		if exception.Kind == plan.StepPrefix {
			pattern += "*"
		}
		entries.Except = append(entries.Except, pattern)
	}
	everyKey := entries.Prefix == "" && entries.Except == nil
	// The function that compares two values takes either them or their key.
	canWriteFunc := entries.Type != nil || entries.KeyType != nil && t.Key.IsString()
	switch {
	case entries.Elem == nil:
		return nil
	case entries.Elem == plan.ByQuantity && t.Key.IsString() && everyKey:
		return plan.ByQuantities
	case entries.Elem != plan.Identical && !canWriteFunc:
		return plan.ByReflection
	default:
		return entries
	}
}
