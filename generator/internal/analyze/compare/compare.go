// Package compare plans the code that compares what a list watches, and its guard against stale output.
package compare

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner plans the comparisons of one output package, which share their helpers and layouts.
type Planner struct {
	log      *finding.Log
	universe *load.Universe
	speller  apitype.Speller

	layouts apitype.Layouts
	// helpers goes by type and scope, and helperList holds the same in the order of their first use.
	helpers    map[string]*plan.Helper
	helperList []*plan.Helper
	// inlining holds the structs without a usable name whose comparison is being written out.
	inlining []*apitype.Type
}

// NewPlanner returns a planner for the output package that speller writes for.
func NewPlanner(log *finding.Log, universe *load.Universe, model *apitype.Model, speller apitype.Speller) *Planner {
	return &Planner{log: log, universe: universe, speller: speller, layouts: apitype.Layouts{Model: model, ByLine: map[string]bool{}}, helpers: map[string]*plan.Helper{}}
}

// Helpers returns the functions that the comparisons so far need.
func (p *Planner) Helpers() []*plan.Helper {
	return p.helperList
}

// scope says how much of a value to compare.
type scope struct {
	// rest leads to the part that counts. Without one, all of the value does.
	rest apitype.Route
	// parts lead on from the end of rest, if several paths are compared together.
	parts     []apitype.Route
	modifiers watchlist.Modifiers
	// field is the nearest field around the value, for messages and list keys.
	field *apitype.Field
}

// enter returns the scope on the other side of a hop. The caller shortens rest.
func (s scope) enter(hop apitype.Hop) scope {
	s.modifiers, s.field = s.modifiers.Enter(hop), cmp.Or(hop.Field, s.field)
	return s
}

// compare plans the comparison of two values of type t. It returns nil if they are ignored.
func (p *Planner) compare(t *apitype.Type, s scope) plan.Comparison {
	switch {
	case s.modifiers.IsIgnored():
		return nil
	case s.parts != nil && s.rest.IsSingle():
		return p.compareParts(t, s)
	case len(s.rest) > 0 && s.rest[0].IsSingle():
		var hops apitype.Route
		hops, s.rest = s.rest.Cut(func(hop apitype.Hop) bool { return !hop.IsSingle() })
		return p.compareAt(hops, s)
	case t.Kind == apitype.Struct && len(t.Fields) == 0:
		return plan.Unwatched // It needs no helper.
	case t.Kind == apitype.Struct, len(s.rest) == 0 && t.IsRecursiveContainer():
		return p.compareByHelper(t, s)
	default:
		return p.compareInPlace(t, s)
	}
}

func (p *Planner) compareInPlace(t *apitype.Type, s scope) plan.Comparison {
	switch t.Kind {
	case apitype.Struct:
		var all plan.All
		for _, field := range t.Fields {
			hops := apitype.Route{apitype.FieldHop(t, field)}
			if p.log.UseIgnoreMarkers(hops); !hops.IsIgnored() {
				all = appendComparison(all, p.compareAt(hops, s))
			}
		}
		if all == nil {
			return plan.Unwatched
		}
		return all
	case apitype.Pointer:
		hop := apitype.DerefHop(t)
		elem := p.compare(t.Elem, s.enter(hop))
		if elem == nil {
			return nil
		}
		if spelled := p.speller.Spell(t.Elem); spelled != nil || elem == plan.Identical {
			return plan.Pointer{Elem: elem, Type: spelled}
		}
		return plan.At{Steps: apitype.Route{hop}.Steps(), Then: elem}
	case apitype.List:
		return p.compareLists(t, s)
	case apitype.Map:
		return p.compareMaps(t, s)
	case apitype.Unsupported:
		p.reportUnsupported(t, s.field)
		return plan.Unwatched
	default:
		if t.Inside != "" {
			return plan.At{Steps: []plan.Step{{Name: t.Inside}}, Then: t.Whole}
		}
		return t.Whole
	}
}

// appendComparison adds c unless it can never fail.
func appendComparison(all plan.All, c plan.Comparison) plan.All {
	if at, ok := c.(plan.At); c == nil || ok && at.Then == plan.Unwatched && len(at.Steps) == 1 && at.Steps[0].Kind == plan.StepField {
		return all
	}
	if more, ok := c.(plan.All); ok {
		return append(all, more...)
	}
	return append(all, c)
}

// compareAt compares the one value, if any, that hops lead to.
func (p *Planner) compareAt(hops apitype.Route, s scope) plan.Comparison {
	for _, hop := range hops {
		if s = s.enter(hop); s.modifiers.IsIgnored() {
			return nil
		}
		if marker := apitype.MarkerOn[markers.Unordered](hop.Field); marker != nil {
			p.log.Use(marker)
			s.modifiers = append(s.modifiers, watchlist.Modifier{Route: apitype.Derefs(hop.To), Unordered: true, Pos: marker.Pos})
		}
	}
	if field := hops[len(hops)-1].Field; len(s.rest) == 0 && apitype.HasMarker[markers.Compare](field) {
		p.log.Use(apitype.MarkerOn[markers.Compare](field))
		return plan.At{Steps: hops.Steps(), Then: p.customComparison(field)}
	}
	if hops.CanBeAbsent() && len(s.rest) == 0 {
		// A nil pointer at the end is as absent as one on the way.
		for _, hop := range apitype.Derefs(hops.End()) {
			hops, s = hops.Then(hop), s.enter(hop)
		}
	}
	then := p.compare(hops.End(), s)
	if then == nil {
		return nil
	}
	return plan.At{Steps: hops.Steps(), Then: then}
}

// compareByHelper compares a type in a function of its own, so that a recursive type needs only finite code.
func (p *Planner) compareByHelper(t *apitype.Type, s scope) plan.Comparison {
	const maxInlineDepth = 4
	spelled := p.speller.Spell(t)
	if spelled != nil {
		helper, isNew := p.helper(t, spelled, s, "")
		if isNew {
			outer := p.inlining
			p.inlining = nil
			if helper.Body = p.compareInPlace(t, s); helper.Body == nil {
				helper.Body = plan.Unwatched
			}
			p.inlining = outer
		}
		return helper
	}
	// No function can take a type without a usable name, so it is written out where it stands.
	if _, isNamed := t.Go.(*types.Named); isNamed {
		// A +kube:unordered inside such a type comes back on each level, where a path in an argument ends.
		hasPaths := slices.ContainsFunc(s.modifiers, func(m watchlist.Modifier) bool { return len(m.Route) > 0 })
		if !hasPaths && slices.Contains(p.inlining, t) || len(s.modifiers) == 0 && len(p.inlining) >= maxInlineDepth {
			return plan.ByReflection
		}
		p.inlining = append(p.inlining, t)
		defer func() { p.inlining = p.inlining[:len(p.inlining)-1] }()
	}
	return p.compareInPlace(t, s)
}

// helper returns the one helper for a type and a scope.
func (p *Planner) helper(t *apitype.Type, spelled *plan.Type, s scope, suffix string) (_ *plan.Helper, isNew bool) {
	helper := &plan.Helper{Type: spelled, Path: s.rest.String()}
	var ids []string
	for _, part := range s.parts {
		ids, helper.Parts = append(ids, "part "+part.ID()), append(helper.Parts, s.rest.Then(part...).String())
	}
	for _, m := range s.modifiers {
		ids = append(ids, fmt.Sprint(m.Unordered, m.Route.ID()))
		if m.Unordered {
			helper.Unordered = append(helper.Unordered, m.Route.String())
		} else {
			helper.Ignored = append(helper.Ignored, m.Route.String())
		}
	}
	for _, list := range []*[]string{&ids, &helper.Ignored, &helper.Unordered} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	id := fmt.Sprintf("%p %s %s %s", t, s.rest.ID(), ids, suffix)
	if known := p.helpers[id]; known != nil {
		return known, false
	}

	helper.Variant = apitype.ExportedName(helper.Path) + suffix
	if helper.Path == "" && len(helper.Ignored) > 0 {
		helper.Variant += "Without" + apitype.ExportedName(strings.Join(helper.Ignored, " and "))
	}
	if helper.Path == "" && len(helper.Unordered) > 0 {
		helper.Variant += "WithUnordered" + apitype.ExportedName(strings.Join(helper.Unordered, " and "))
	}
	p.helpers[id] = helper
	p.helperList = append(p.helperList, helper)
	return helper, true
}

func (p *Planner) reportUnsupported(t *apitype.Type, field *apitype.Field) {
	if t.IsUnresolved() {
		p.log.Unresolved(field)
	} else if !p.log.Lacks("ignore", "compare") {
		p.log.Errorf(field.Var.Pos(), `field %s holds a %s, which cannot be compared; tag it json:"-", mark it +kube:ignore or +kube:compare=Func, or name its path in ignore=`, field.Var.Name(), t)
	}
}
