package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// intoItems returns the hop to the items that count, and takes it off the rest.
func (s scope) intoItems(container *apitype.Type) (apitype.Hop, scope) {
	if len(s.rest) == 0 {
		return apitype.EachHop(container), s
	}
	hop := s.rest[0]
	s.rest = s.rest[1:]
	return hop, s
}

// exceptions returns the hops to those of hop's items that a modifier singles out.
func (s scope) exceptions(hop apitype.Hop) (hops []apitype.Hop) {
	for _, m := range s.modifiers {
		if len(m.route) == 0 || !m.route[0].Overlaps(hop) || m.route[0].Covers(hop) {
			continue
		}
		if !slices.ContainsFunc(hops, func(other apitype.Hop) bool { return m.route[:1].Same(apitype.Route{other}) }) {
			hops = append(hops, m.route[0])
		}
	}
	return hops
}

func (a *analyzer) compareLists(t *apitype.Type, s scope) plan.Comparison {
	hop, s := s.intoItems(t)
	items := s.enter(hop)
	list := plan.List{Elem: a.compare(t.Elem, items), Type: a.speller.Spell(t.Elem), IsArray: t.IsArray()}
	if list.Elem == nil {
		return nil
	}
	if hop.Match != nil {
		list.Filter = append(list.Filter, *hop.Match)
	}

	// Items are told apart in place, so that their order still counts.
	byItem, loosest := plan.Switch{Default: list.Elem}, items
	for _, exception := range s.exceptions(hop) {
		special := s.enter(exception)
		special.modifiers = append(special.modifiers, items.modifiers...)
		if then := a.compare(t.Elem, special); then != nil {
			byItem.Cases = append(byItem.Cases, plan.Case{Match: *exception.Match, Then: then})
			list.Elem, loosest.modifiers = byItem, slices.Concat(loosest.modifiers, special.modifiers)
		} else {
			excluded := *exception.Match
			excluded.Negated = true
			list.Filter = append(list.Filter, excluded)
		}
	}
	if s.endsHere(true) {
		list.Unordered = itemHash(t, loosest)
	}
	if _, isSwitch := list.Elem.(plan.Switch); list.Type == nil && (isSwitch || list.Filter != nil || list.Unordered != nil && list.Elem != plan.Identical) {
		a.errorf(s.field.Var.Pos(), "the items of %s have no name that the output package can use, which selecting or reordering them needs; give their type an exported name", s.field.Var.Name())
	}
	return list
}

// itemHash chooses the fields to bucket an unordered list's items by. They must
// be alike in all items that the comparison finds equal.
func itemHash(list *apitype.Type, items scope) *plan.Hash {
	hash := &plan.Hash{}
	if items.parts != nil {
		items.rest = items.rest.Then(items.parts[0]...) // Items that are equal are so in each part.
	}
	skip := func(field *apitype.Field) {
		if field == nil {
			hash.Keys = []string{""} // No field has this name, so all items share a bucket.
		} else if !slices.Contains(hash.Skipped, field.Var.Name()) {
			hash.Skipped = append(hash.Skipped, field.Var.Name())
		}
	}
	for _, field := range list.Elem.ReachableFields(func(f *apitype.Field) bool { return hasMarker[markers.Ignore](f) || hasMarker[markers.Compare](f) }) {
		skip(field)
	}
	for _, m := range items.modifiers {
		if !m.unordered {
			skip(m.route.LastField())
		}
	}
	for i, hop := range items.rest {
		switch {
		case hop.From.IsMessage():
			skip(nil)
		case hop.Field != nil:
			for _, sibling := range hop.From.Fields {
				if sibling != hop.Field {
					skip(sibling)
				}
			}
		case hop.Kind != plan.StepDeref && hop.Kind != plan.StepEach:
			skip(items.rest[:i].LastField())
		}
	}

	if hash.Keys != nil || len(items.rest) > 0 {
		return hash
	}
	item := apitype.Route{apitype.EachHop(list)}.Dereferenced().End()
	var keys []string
	for _, key := range apitype.ListKeys(list, items.field) {
		member := item.Member(key)
		if member == nil || member.Dereferenced().End().Kind != apitype.Leaf || slices.Contains(hash.Skipped, member.LastField().Var.Name()) {
			return hash
		}
		keys = append(keys, member.LastField().Var.Name())
	}
	hash.Keys = keys
	return hash
}

// compareMaps compares each set of keys that the modifiers single out on its own, and then the rest.
func (a *analyzer) compareMaps(t *apitype.Type, s scope) plan.Comparison {
	hop, s := s.intoItems(t)
	exceptions := s.exceptions(hop)
	var all plan.All
	for _, keys := range append([]apitype.Hop{hop}, exceptions...) {
		if keys.Kind == plan.StepKey {
			all = appendComparison(all, a.compareAt(apitype.Route{keys}, s))
			continue
		}
		entries := plan.Map{Elem: a.compare(t.Elem, s.enter(keys)), Type: a.speller.Spell(t.Elem), KeyType: a.speller.Spell(t.Key), Prefix: keys.Key}
		for _, other := range s.exceptions(keys) {
			if other.Kind == plan.StepPrefix {
				other.Key += "*"
			}
			entries.Except = append(entries.Except, other.Key)
		}
		switch {
		case entries.Elem == nil:
		case entries.Elem == plan.ByQuantity && t.Key.IsString() && entries.Prefix == "" && entries.Except == nil:
			all = append(all, plan.ByQuantities)
		case entries.Type == nil && entries.Elem != plan.Identical && (entries.KeyType == nil || !t.Key.IsString()):
			all = append(all, plan.ByReflection)
		default:
			all = append(all, entries)
		}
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
