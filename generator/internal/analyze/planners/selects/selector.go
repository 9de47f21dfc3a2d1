package selects

import (
	"go/types"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// planSelector plans how to read selectors from the place that a +kube:selects is about.
func (p Planner) planSelector(part *plan.SelectorPart, at subject.Site) {
	route, form := intoSelector(at.Route)
	pos := at.Marker.At("path", 0, 0)
	if form == "" {
		p.Log.Errorf(pos, "%s has type %s, and a selector is a metav1.LabelSelector or a map of strings; %s", at.Route, at.Route.End(), selectorAdvice(route))
		return
	}
	if field := route.LastField(); field.JSONName == "matchLabels" {
		if outer, _ := route.CutAtField(field); len(outer) > 0 && selectorForm(outer.End()) != "" {
			p.Log.Warnf(pos, "%s is only half of a LabelSelector, so its matchExpressions do not count; write path=%s", route, outer)
		}
	}
	p.Speller.Imports[plan.SelectorPackage] = "v1"
	part.Form, part.Path, part.Steps = form, at.Route.String(), route.Steps()
}

// intoSelector goes on through any pointers, lists and maps, and into an inline
// LabelSelector. The form is empty if it does not come to a selector.
func intoSelector(route apitype.Route) (apitype.Route, plan.SelectorForm) {
	for {
		route = route.Dereferenced()
		t := route.End()
		if form := selectorForm(t); form != "" || t.ContainsItself() {
			return route, form
		}
		if t.Kind == apitype.List || t.Kind == apitype.Map {
			route = route.Then(apitype.EachHop(t))
			continue
		}
		if member := t.Member("matchLabels"); len(member) > 1 {
			if inline := member[:len(member)-1]; selectorForm(inline.End()) != "" {
				return route.Then(inline...), selectorForm(inline.End())
			}
		}
		return route, ""
	}
}

func selectorForm(t *apitype.Type) plan.SelectorForm {
	switch {
	case t.IsMeta("LabelSelector"):
		return plan.LabelSelector
	case t.Kind == apitype.Map && t.Key.IsString() && t.Elem.IsString():
		return plan.LabelMap
	}
	// A type that is defined as a LabelSelector has the very fields that metav1 declares.
	if fields, ok := t.Go.Underlying().(*types.Struct); ok && fields.NumFields() == 2 {
		if last := fields.Field(1); last.Name() == "MatchExpressions" && last.Pkg().Path() == apitype.MetaPackage {
			return plan.DefinedLabelSelector
		}
	}
	return ""
}

// selectorAdvice says what to write for a route that ends at no selector.
func selectorAdvice(route apitype.Route) string {
	const byReads = "list the objects in Reconcile, and use +kube:reads"
	t := route.End()
	if t.IsString() {
		return "for the name of an object, use +kube:ref; for a selector that is text, " + byReads
	}
	if t.Member("matchExpressions") == nil {
		members := t.Members()
		if at := slices.IndexFunc(members, func(member apitype.Member) bool {
			_, form := intoSelector(member.Route)
			return form != "" && (form != plan.LabelMap || member.Name != "annotations")
		}); at >= 0 {
			return "point the marker at a field inside it, as in path=" + route.Then(members[at].Route...).String()
		}
	}
	return "point the marker at such a field, or " + byReads
}
