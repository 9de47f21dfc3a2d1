package compare

import (
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// guard plans what to compare by reflection if a type gains a field after generation. It returns nil if none can.
func (p *Planner) guard(w *watchlist.List, compared []apitype.Route) *plan.Guard {
	object, guard := w.Kind.Object, &plan.Guard{NewFields: w.Open, NewStatus: w.WithStatus}
	var values apitype.RouteSet
	if metadata := object.Member("metadata"); w.WithStatus && !w.Ignores(metadata) {
		values.Add(metadata)
		p.layouts.MarkByLine(metadata.End())
	}
	for _, route := range compared {
		if !w.WithStatus || !route.InMetadata() {
			values.Add(upToLastPlainField(route))
		}
	}
	for _, route := range values.Routes {
		var fields []string
		for _, hop := range route {
			if hop.Field != nil {
				fields = append(fields, hop.Field.Var.Name())
			}
		}
		if p.layouts.Add(object, fields, route.End()) {
			guard.Watched = append(guard.Watched, plan.WatchedValue{Path: route.String(), Fields: fields})
		}
	}
	if guard.NewFields {
		p.layouts.AddTopLevel(object)
	} else if guard.Watched == nil {
		return nil
	}
	guard.Layouts, guard.ByLine = p.layouts.Spelled, p.layouts.ByLine
	return guard
}

// upToLastPlainField cuts a route where it enters a list or a map, which reflection takes whole.
func upToLastPlainField(route apitype.Route) apitype.Route {
	route, _ = route.Cut(func(hop apitype.Hop) bool { return hop.Kind != plan.StepField && hop.Kind != plan.StepDeref })
	for route[len(route)-1].Kind == plan.StepDeref {
		route = route[:len(route)-1]
	}
	return route
}
