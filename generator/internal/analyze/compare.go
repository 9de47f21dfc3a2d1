package analyze

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// scope says how much of a value to compare.
type scope struct {
	// rest leads to the part that counts. Without one, all of the value does.
	rest apitype.Route
	// parts lead on from the end of rest, if several paths are compared together.
	parts     []apitype.Route
	modifiers []modifier
	// field is the nearest field around the value, for messages and list keys.
	field *apitype.Field
}

// enter returns the scope on the other side of a hop. The caller shortens rest.
func (s scope) enter(hop apitype.Hop) scope {
	inner := scope{rest: s.rest, parts: s.parts, field: s.field}
	if hop.Field != nil {
		inner.field = hop.Field
	}
	for _, m := range s.modifiers {
		if len(m.route) > 0 && m.route[0].Covers(hop) {
			m.route = m.route[1:]
			inner.modifiers = append(inner.modifiers, m)
		}
	}
	return inner
}

// isIgnored reports whether an ignore= path ends at this value.
func (s scope) isIgnored() bool {
	return slices.ContainsFunc(s.modifiers, func(m modifier) bool { return len(m.route) == 0 && !m.unordered })
}

// isUnordered reports whether an unordered= path ends at this value.
func (s scope) isUnordered() bool {
	return slices.ContainsFunc(s.modifiers, func(m modifier) bool { return len(m.route) == 0 && m.unordered })
}

// compare plans the comparison of two values of type t. It returns nil if they are ignored.
func (a *analyzer) compare(t *apitype.Type, s scope) plan.Comparison {
	switch {
	case s.isIgnored():
		return nil
	case s.parts != nil && s.rest.IsSingle():
		return a.compareParts(t, s)
	case len(s.rest) > 0 && s.rest[0].IsSingle():
		var hops apitype.Route
		hops, s.rest = s.rest.Cut(func(hop apitype.Hop) bool { return !hop.IsSingle() })
		return a.compareAt(hops, s)
	case t.Kind == apitype.Struct && len(t.Fields) == 0:
		return plan.Unwatched // It needs no helper.
	case t.Kind == apitype.Struct, len(s.rest) == 0 && t.IsRecursiveContainer():
		return a.compareByHelper(t, s)
	default:
		return a.compareInPlace(t, s)
	}
}

func (a *analyzer) compareInPlace(t *apitype.Type, s scope) plan.Comparison {
	switch t.Kind {
	case apitype.Struct:
		var all plan.All
		for _, field := range t.Fields {
			hops := apitype.Route{apitype.FieldHop(t, field)}
			if a.useIgnoreMarkers(hops); !isIgnored(hops) {
				all = appendComparison(all, a.compareAt(hops, s))
			}
		}
		if all == nil {
			return plan.Unwatched
		}
		return all
	case apitype.Pointer:
		hop := apitype.DerefHop(t)
		elem := a.compare(t.Elem, s.enter(hop))
		if elem == nil {
			return nil
		}
		if spelled := a.speller.Spell(t.Elem); spelled != nil || elem == plan.Identical {
			return plan.Pointer{Elem: elem, Type: spelled}
		}
		return plan.At{Steps: apitype.Route{hop}.Steps(), Then: elem}
	case apitype.List:
		return a.compareLists(t, s)
	case apitype.Map:
		return a.compareMaps(t, s)
	case apitype.Unsupported:
		a.reportUnsupported(t, s.field)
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
func (a *analyzer) compareAt(hops apitype.Route, s scope) plan.Comparison {
	for _, hop := range hops {
		if s = s.enter(hop); s.isIgnored() {
			return nil
		}
		if marker := markerOn[markers.Unordered](hop.Field); marker != nil {
			a.used[marker] = true
			s.modifiers = append(s.modifiers, modifier{apitype.Derefs(hop.To), true, marker.Pos})
		}
	}
	if field := hops[len(hops)-1].Field; len(s.rest) == 0 && hasMarker[markers.Compare](field) {
		a.used[markerOn[markers.Compare](field)] = true
		return plan.At{Steps: hops.Steps(), Then: a.customComparison(field)}
	}
	if hops.CanBeAbsent() && len(s.rest) == 0 {
		// A nil pointer at the end is as absent as one on the way.
		for _, hop := range apitype.Derefs(hops.End()) {
			hops, s = hops.Then(hop), s.enter(hop)
		}
	}
	then := a.compare(hops.End(), s)
	if then == nil {
		return nil
	}
	return plan.At{Steps: hops.Steps(), Then: then}
}

// compareByHelper compares a type in a function of its own, so that a recursive type needs only finite code.
func (a *analyzer) compareByHelper(t *apitype.Type, s scope) plan.Comparison {
	const maxInlineDepth = 4
	spelled := a.speller.Spell(t)
	if spelled != nil {
		helper, isNew := a.helper(t, spelled, s, "")
		if isNew {
			outer := a.inlining
			a.inlining = nil
			if helper.Body = a.compareInPlace(t, s); helper.Body == nil {
				helper.Body = plan.Unwatched
			}
			a.inlining = outer
		}
		return helper
	}
	// No function can take a type without a usable name, so it is written out where it stands.
	if _, isNamed := t.Go.(*types.Named); isNamed {
		// A +kube:unordered inside such a type comes back on each level, where a path in an argument ends.
		hasPaths := slices.ContainsFunc(s.modifiers, func(m modifier) bool { return len(m.route) > 0 })
		if !hasPaths && slices.Contains(a.inlining, t) || len(s.modifiers) == 0 && len(a.inlining) >= maxInlineDepth {
			return plan.ByReflection
		}
		a.inlining = append(a.inlining, t)
		defer func() { a.inlining = a.inlining[:len(a.inlining)-1] }()
	}
	return a.compareInPlace(t, s)
}

// helper returns the one helper for a type and a scope.
func (a *analyzer) helper(t *apitype.Type, spelled *plan.Type, s scope, suffix string) (_ *plan.Helper, isNew bool) {
	helper := &plan.Helper{Type: spelled, Path: s.rest.String()}
	var ids []string
	for _, part := range s.parts {
		ids, helper.Parts = append(ids, "part "+part.ID()), append(helper.Parts, s.rest.Then(part...).String())
	}
	for _, m := range s.modifiers {
		ids = append(ids, fmt.Sprint(m.unordered, m.route.ID()))
		if m.unordered {
			helper.Unordered = append(helper.Unordered, m.route.String())
		} else {
			helper.Ignored = append(helper.Ignored, m.route.String())
		}
	}
	for _, list := range []*[]string{&ids, &helper.Ignored, &helper.Unordered} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	id := fmt.Sprintf("%p %s %s %s", t, s.rest.ID(), ids, suffix)
	if known := a.helpers[id]; known != nil {
		return known, false
	}

	helper.Variant = apitype.ExportedName(helper.Path) + suffix
	if helper.Path == "" && len(helper.Ignored) > 0 {
		helper.Variant += "Without" + apitype.ExportedName(strings.Join(helper.Ignored, " and "))
	}
	if helper.Path == "" && len(helper.Unordered) > 0 {
		helper.Variant += "WithUnordered" + apitype.ExportedName(strings.Join(helper.Unordered, " and "))
	}
	a.helpers[id] = helper
	a.plan.Helpers = append(a.plan.Helpers, helper)
	return helper, true
}

func (a *analyzer) reportUnsupported(t *apitype.Type, field *apitype.Field) {
	if t.Go.Underlying() != types.Typ[types.Invalid] {
		a.lacksf([]string{"ignore", "compare"}, field.Var.Pos(), `field %s holds a %s, which cannot be compared; tag it json:"-", mark it +kube:ignore or +kube:compare=Func, or name its path in ignore=`, field.Var.Name(), t)
		return
	}
	why := "is it declared in a file that needs --tags, or that has the build tag !ignore_autogenerated?"
	if missing := a.universe.MissingImports(field.Var.Pkg().Path()); len(missing) > 0 {
		why = missing[0]
	}
	a.errorf(field.Var.Pos(), "the type of field %s does not resolve; %s", field.Var.Name(), why)
}
