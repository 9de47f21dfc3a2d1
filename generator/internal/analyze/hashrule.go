package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// hashPlanner turns a watch list into the rules of a hash.
type hashPlanner struct {
	*analyzer
	list *watchList
	// checked holds the types of which all has been found hashable, or reported.
	checked map[*apitype.Type]bool
	// coversSecret says that a rule so far takes some of a Secret's data.
	coversSecret bool
}

// rule plans what counts of a value of type t.
func (p *hashPlanner) rule(t *apitype.Type, s selection) plan.HashRule {
	if s.isEmpty() {
		return plan.HashRule{Ignored: true}
	}
	if s.whole && s.paths == nil && len(s.around.modifiers) == 0 && t.Kind != apitype.Leaf {
		if p.checked[t] {
			return plan.HashRule{}
		}
		p.checked[t] = true
	}
	if !p.checkHashable(t, s) {
		return plan.HashRule{}
	}
	if t.MarshalsItself() {
		p.coversSecret = p.coversSecret || slices.ContainsFunc(t.Reachable(), (*apitype.Type).IsSecret)
		return plan.HashRule{}
	}
	rule := plan.HashRule{Only: !s.whole}
	switch t.Kind {
	case apitype.Pointer:
		return p.rule(t.Elem, s.enter(apitype.DerefHop(t)))
	case apitype.Struct:
		rule.Parts = p.fieldRules(t, s)
	case apitype.Map:
		rule.Parts = p.entryRules(t, s)
	case apitype.List:
		rule.Parts, rule.Unordered = p.itemRules(t, s), s.around.isUnordered()
	}
	return rule
}

func (p *hashPlanner) fieldRules(t *apitype.Type, s selection) (rules []plan.HashRule) {
	for _, member := range t.Members() {
		inner := s
		for _, hop := range member.Route {
			if inner.whole {
				p.useIgnoreMarkers(apitype.Route{hop})
			}
			if inner = inner.enter(hop); !inner.isEmpty() && !p.checkHashableField(hop, inner) {
				inner = selection{}
			}
		}
		if !inner.isEmpty() {
			p.coversSecret = p.coversSecret || takesSecretData(member, inner)
			p.useIgnoreMarkers(member.Route)
			if marker := markerOn[markers.Unordered](member.Route.LastField()); marker != nil {
				p.used[marker] = true
			}
		}
		rule := p.rule(member.Route.End(), inner)
		rule.Name = member.Name
		// A field needs no rule if it is treated as it would be without one.
		if byDefault := s.whole && !isIgnored(member.Route); byDefault && !rule.TakesAll() || !byDefault && !rule.Ignored {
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
func (p *hashPlanner) entryRules(t *apitype.Type, s selection) (rules []plan.HashRule) {
	hops := s.firstHops(t)
	for _, m := range s.around.modifiers {
		hops.Add(m.route[:1])
	}
	ofManyKeys := s.keeping(func(path apitype.Route) bool { return !path[0].IsSingle() })
	for _, keys := range hops.Routes {
		hop := keys[0]
		rule := p.rule(t.Elem, s.enter(hop))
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
func (p *hashPlanner) itemRules(t *apitype.Type, s selection) (rules []plan.HashRule) {
	for _, first := range s.firstHops(t).Routes {
		hop := first[0]
		own := s.keeping(func(path apitype.Route) bool { return first.Same(path[:1]) })
		own.whole = s.whole && hop.Match == nil
		items := own.enter(hop)
		if items.isEmpty() {
			continue
		}
		rule := p.selected(hop, p.rule(t.Elem, items), items)
		rule.Except = p.exceptionRules(hop, s, items)
		rules = append(rules, rule)
	}
	if s.whole && len(rules) == 1 && rules[0].TakesAll() {
		return nil
	}
	return rules
}

// exceptionRules has a rule for each selector by which a modifier picks some of hop's items. Those that ignore their items come first.
func (p *hashPlanner) exceptionRules(hop apitype.Hop, list, items selection) []plan.HashRule {
	var ignored, others []plan.HashRule
	for _, exception := range list.around.exceptions(hop) {
		own := list.around.enter(exception).modifiers
		special := items.with(own)
		special.at = list.at.Then(exception)
		switch {
		case special.isEmpty():
			ignored = append(ignored, p.selected(exception, plan.HashRule{Ignored: true}, special))
		case !items.whole && !bearsOn(exception, list, items):
		case p.checkException(exception, special, others):
			others = append(others, p.selected(exception, p.rule(hop.To, special), special))
		}
	}
	return append(ignored, others...)
}

// bearsOn reports whether a modifier with the exception's selector overlaps a path into the items.
func bearsOn(exception apitype.Hop, list, items selection) bool {
	return slices.ContainsFunc(list.around.modifiers, func(m modifier) bool {
		return len(m.route) > 0 && m.route[:1].Same(apitype.Route{exception}) && slices.ContainsFunc(items.paths, m.route[1:].Overlaps)
	})
}

// selected gives a rule the selector of hop, if it has one.
func (p *hashPlanner) selected(hop apitype.Hop, rule plan.HashRule, items selection) plan.HashRule {
	if hop.Match != nil {
		p.checkSelector(hop, items)
		rule.Where, rule.Is = hop.MatchField, hop.Key
	}
	return rule
}
