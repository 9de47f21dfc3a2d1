// Package index plans +kube:index.
package index

import (
	"path"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/fieldpath"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/goname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/indexname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/site"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:index needs.
type Planner struct {
	Log     *finding.Log
	Kinds   *kind.Resolver
	GoNames *goname.Resolver
	Paths   *fieldpath.Resolver
	Sites   *site.Finder
}

// Plan adds the features that a subject's +kube:index markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	sites := site.Of(p.Sites, s, func(args markers.Index) string { return args.Path })
	for _, group := range site.GroupBy(sites, func(at subject.Site) string {
		return naming.NameOf(p.Log, at.Marker, at.Marker.Args.(markers.Index).Name, defaultIndexName(at))
	}) {
		p.Kinds.NeedList(s.Kind, group.Markers[0].Pos)
		index := &plan.Index{}
		s.Declare(&index.Func, "By"+group.Name, group.Markers...)
		for _, at := range group.Sites {
			index.Parts = append(index.Parts, p.indexPart(s, at))
		}
		index.Index = indexname.OfIndex(group.Name, index.Parts)
		s.Add(index)
	}
}

func defaultIndexName(at subject.Site) string {
	route := at.Route
	if route == nil {
		return goname.FuncName(at.Marker.Args.(markers.Index).Func)
	}
	if last := route[len(route)-1]; last.Kind == plan.StepKey || last.Kind == plan.StepPrefix {
		if name := apitype.ExportedName(path.Base(last.Key)); name != "" {
			return name
		}
	}
	return route.LastField().Var.Name()
}

func (p Planner) indexPart(s *subject.Subject, at subject.Site) plan.IndexPart {
	args := at.Marker.Args.(markers.Index)
	part := plan.IndexPart{Key: plan.String}
	if at.Route == nil {
		part.Func, _ = p.GoNames.Func(s.Kind, at.Marker, args.Func, goname.StringsResult)
		part.Path = goname.FuncName(args.Func) + "()"
	} else {
		part = p.indexedField(at)
	}
	when := p.Paths.When(s.Kind, at.Marker, args.When)
	part.When, part.KeepEmpty = fieldpath.TestsOf(when), args.KeepEmpty
	return part
}

func (p Planner) indexedField(at subject.Site) plan.IndexPart {
	route := at.Route.Dereferenced()
	for t := route.End(); t.Kind == apitype.List && !t.ContainsItself(); t = route.End() {
		route = route.Then(apitype.EachHop(t)).Dereferenced()
	}
	words := route.String()
	if t := route.End(); t.Kind == apitype.Map {
		route, words = route.Then(apitype.Hop{Kind: plan.StepKeys, From: t, To: t.Key}), "the keys of "+words
	}
	switch t := route.End(); t.Scalar {
	case plan.NotScalar, plan.Bytes, plan.Quantity, plan.Duration:
		advice := "index another field"
		if t.IsMeta("OwnerReference") {
			advice = apitype.ToOwns
		} else if members := t.Members(); members != nil {
			advice = "index a field inside it, as in path=" + route.Then(members[0].Route...).String()
		}
		p.Log.Errorf(at.Marker.At("path", 0, 0), "%s has type %s, and an index key is a string, a number or a boolean; %s", route, t, advice)
	}
	return plan.IndexPart{Path: words, Steps: route.Steps(), Key: route.End().Scalar}
}
