package hash

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// hashPlanner turns a watch list into the rules of a hash.
type hashPlanner struct {
	Planner
	list *watchlist.List
	// checked holds the types of which all has been found hashable, or reported.
	checked map[*apitype.Type]bool
	// coversSecret says that a rule so far takes some of a Secret's data.
	coversSecret bool
}

// rule plans what counts of a value of type t.
func (h *hashPlanner) rule(t *apitype.Type, s selection) plan.HashRule {
	if s.isEmpty() {
		return plan.HashRule{Ignored: true}
	}
	if s.whole && s.paths == nil && len(s.around) == 0 && t.Kind != apitype.Leaf {
		if h.checked[t] {
			return plan.HashRule{}
		}
		h.checked[t] = true
	}
	if !h.checkHashable(t, s) {
		return plan.HashRule{}
	}
	if t.MarshalsItself() {
		h.coversSecret = h.coversSecret || slices.ContainsFunc(t.Reachable(), (*apitype.Type).IsSecret)
		return plan.HashRule{}
	}
	rule := plan.HashRule{Only: !s.whole}
	switch t.Kind {
	case apitype.Pointer:
		return h.rule(t.Elem, s.enter(apitype.DerefHop(t)))
	case apitype.Struct:
		rule.Parts = h.fieldRules(t, s)
	case apitype.Map:
		rule.Parts = h.entryRules(t, s)
	case apitype.List:
		rule.Parts, rule.Unordered = h.itemRules(t, s), s.around.IsUnordered()
	}
	return rule
}

func (h *hashPlanner) fieldRules(t *apitype.Type, s selection) (rules []plan.HashRule) {
	for _, member := range t.Members() {
		inner := s
		for _, hop := range member.Route {
			if inner.whole {
				h.Log.UseIgnoreMarkers(apitype.Route{hop})
			}
			if inner = inner.enter(hop); !inner.isEmpty() && !h.checkHashableField(hop, inner) {
				inner = selection{}
			}
		}
		if !inner.isEmpty() {
			h.coversSecret = h.coversSecret || takesSecretData(member, inner)
			h.Log.UseIgnoreMarkers(member.Route)
			if marker := apitype.MarkerOn[markers.Unordered](member.Route.LastField()); marker != nil {
				h.Log.Use(marker)
			}
		}
		rule := h.rule(member.Route.End(), inner)
		rule.Name = member.Name
		// A field needs no rule if it is treated as it would be without one.
		if byDefault := s.whole && !member.Route.IsIgnored(); byDefault && !rule.TakesAll() || !byDefault && !rule.Ignored {
			rules = append(rules, rule)
		}
	}
	return rules
}

// takesSecretData reports whether what s takes of a member holds some of a Secret's data.
func takesSecretData(member apitype.Member, s selection) bool {
	if !member.Route[len(member.Route)-1].From.IsSecret() {
		return false
	}
	if member.Name != "metadata" {
		return member.Name == "data" || member.Name == "stringData"
	}
	// kubectl apply keeps a copy of the whole Secret in an annotation.
	annotations := member.Route.End().Member("annotations")[0]
	copied := apitype.Hop{Kind: plan.StepKey, From: annotations.To, To: annotations.To.Elem, Key: "kubectl.kubernetes.io/last-applied-configuration"}
	return !s.enter(annotations).enter(copied).isEmpty()
}

// entryRules has a rule for each key and prefix that a path or a modifier names. Each holds all that applies to its entries.
func (h *hashPlanner) entryRules(t *apitype.Type, s selection) (rules []plan.HashRule) {
	hops := s.firstHops(t)
	for _, m := range s.around {
		hops.Add(m.Route[:1])
	}
	ofManyKeys := s.keeping(func(path apitype.Route) bool { return !path[0].IsSingle() })
	for _, keys := range hops.Routes {
		hop := keys[0]
		rule := h.rule(t.Elem, s.enter(hop))
		if rule.Name = hop.Key + "*"; hop.IsSingle() {
			rule.Name, rule.WithKey = hop.Key, !s.whole && !ofManyKeys.enter(hop).isEmpty()
		}
		if !s.whole || hop.Kind != plan.StepEach || !rule.TakesAll() {
			rules = append(rules, rule)
		}
	}
	return rules
}

// itemRules has a rule for each selector that a path names. As in a comparison, each has only its own paths.
func (h *hashPlanner) itemRules(t *apitype.Type, s selection) (rules []plan.HashRule) {
	for _, first := range s.firstHops(t).Routes {
		hop := first[0]
		own := s.keeping(func(path apitype.Route) bool { return first.Same(path[:1]) })
		own.whole = s.whole && hop.Match == nil
		items := own.enter(hop)
		if items.isEmpty() {
			continue
		}
		rule := h.selected(hop, h.rule(t.Elem, items), items)
		rule.Except = h.exceptionRules(hop, s, items)
		rules = append(rules, rule)
	}
	if s.whole && len(rules) == 1 && rules[0].TakesAll() {
		return nil
	}
	return rules
}

// exceptionRules has a rule for each selector by which a modifier picks some of hop's items. Those that ignore their items come first.
func (h *hashPlanner) exceptionRules(hop apitype.Hop, list, items selection) []plan.HashRule {
	var ignored, others []plan.HashRule
	for _, exception := range list.around.Exceptions(hop) {
		own := list.around.Enter(exception)
		special := items.with(own)
		special.at = list.at.Then(exception)
		switch {
		case special.isEmpty():
			ignored = append(ignored, h.selected(exception, plan.HashRule{Ignored: true}, special))
		case !items.whole && !bearsOn(exception, list, items):
		case h.checkException(exception, special, others):
			others = append(others, h.selected(exception, h.rule(hop.To, special), special))
		}
	}
	return append(ignored, others...)
}

// bearsOn reports whether a modifier with the exception's selector overlaps a path into the items.
func bearsOn(exception apitype.Hop, list, items selection) bool {
	return slices.ContainsFunc(list.around, func(m watchlist.Modifier) bool {
		return len(m.Route) > 0 && m.Route[:1].Same(apitype.Route{exception}) && slices.ContainsFunc(items.paths, m.Route[1:].Overlaps)
	})
}

// selected gives a rule the selector of hop, if it has one.
func (h *hashPlanner) selected(hop apitype.Hop, rule plan.HashRule, items selection) plan.HashRule {
	if hop.Match != nil {
		h.checkSelector(hop, items)
		rule.Where, rule.Is = hop.MatchField, hop.Key
	}
	return rule
}
