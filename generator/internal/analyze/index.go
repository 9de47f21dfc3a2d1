package analyze

import (
	"path"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/indexname"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["index"] = planner{subject: (*analyzer).indexes, phase: indexPhase, hasSites: true, unused: unusedSite}
}

func (a *analyzer) indexes(s *subject) {
	sites := sitesOf(a, s, func(args markers.Index) string { return args.Path })
	for _, group := range groupSites(sites, func(at site) string {
		return a.nameOf(at.marker, at.marker.Args.(markers.Index).Name, defaultIndexName(at))
	}) {
		a.needList(s.kind, group.markers[0].Pos)
		index := &plan.Index{}
		a.declare(s, &index.Func, "By"+group.name, group.markers...)
		for _, at := range group.sites {
			index.Parts = append(index.Parts, a.indexPart(s, at))
		}
		index.Index = indexname.OfIndex(group.name, index.Parts)
		s.add(index)
	}
}

func defaultIndexName(at site) string {
	route := at.route
	if route == nil {
		return funcName(at.marker.Args.(markers.Index).Func)
	}
	if last := route[len(route)-1]; last.Kind == plan.StepKey || last.Kind == plan.StepPrefix {
		if name := apitype.ExportedName(path.Base(last.Key)); name != "" {
			return name
		}
	}
	return route.LastField().Var.Name()
}

func (a *analyzer) indexPart(s *subject, at site) plan.IndexPart {
	args := at.marker.Args.(markers.Index)
	part := plan.IndexPart{Key: plan.String}
	if at.route == nil {
		part.Func, _ = a.userFunc(s, at.marker, args.Func, stringsResult)
		part.Path = funcName(args.Func) + "()"
	} else {
		part = a.indexedField(at)
	}
	when := a.conditions(s.kind, at.marker, "when", args.When)
	a.checkConsistent(when)
	part.When, part.KeepEmpty = testsOf(when), args.KeepEmpty
	return part
}

func (a *analyzer) indexedField(at site) plan.IndexPart {
	route := at.route.Dereferenced()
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
		if members := t.Members(); members != nil {
			advice = "index a field inside it, as in path=" + route.Then(members[0].Route...).String()
		}
		a.errorf(at.marker.At("path", 0, 0), "%s has type %s, and an index key is a string, a number or a boolean; %s", route, t, advice)
	}
	return plan.IndexPart{Path: words, Steps: route.Steps(), Key: route.End().Scalar}
}
