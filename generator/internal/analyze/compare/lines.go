package compare

import (
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Lines plans the lines that compare what w watches, and their guard against stale output.
func (p *Planner) Lines(w *watchlist.List) (lines []plan.Line, _ *plan.Guard) {
	compared := w.ComparedRoutes()
	for _, route := range compared {
		lines = append(lines, p.lines(w, route)...)
	}
	return sortedLines(append(lines, p.jointLines(w, compared)...)), p.guard(w, compared)
}

// sortedLines sorts lines by path, and drops those that repeat another.
func sortedLines(lines []plan.Line) []plan.Line {
	seen := map[*plan.Helper]bool{}
	lines = slices.DeleteFunc(lines, func(line plan.Line) (isRepeat bool) {
		isRepeat, seen[line.Compare] = seen[line.Compare], true
		return isRepeat
	})
	slices.SortStableFunc(lines, func(x, y plan.Line) int { return cmp.Compare(x.Path, y.Path) })
	return lines
}

// lines returns the lines for one watched path. A struct gets one for each of its fields.
func (p *Planner) lines(w *watchlist.List, route apitype.Route) (lines []plan.Line) {
	p.log.UseIgnoreMarkers(route) // A marker that a path overrules is not unused either.
	toStruct := route.Dereferenced()
	members := toStruct.End().Members()
	if members == nil || toStruct.End().IsMessage() || !route.IsSingle() || apitype.HopHas[markers.Compare](route[len(route)-1]) {
		return p.line(w, route)
	}
	known := slices.Clone(toStruct)
	for i := range known {
		known[i].Known = true
	}
	p.layouts.MarkByLine(toStruct.End())
	for _, member := range members {
		inner := member.Route
		for _, inline := range inner[:len(inner)-1] {
			p.layouts.MarkByLine(inline.To)
		}
		// An inline struct that a function of the user's compares is one value.
		if at := slices.IndexFunc(inner, apitype.HopHas[markers.Compare]); at >= 0 {
			inner = inner[:at+1]
		}
		if p.log.UseIgnoreMarkers(inner); !inner.IsIgnored() {
			lines = append(lines, p.line(w, known.Then(inner...))...)
		}
	}
	if !toStruct.CanBeAbsent() {
		return lines
	}
	presence := p.lineHelper(w, scope{rest: route}, "Presence", plan.At{Steps: toStruct.Steps(), Then: plan.Unwatched})
	return []plan.Line{{Path: route.String(), Compare: presence, Present: toStruct.Steps(), Inner: sortedLines(lines)}}
}

func (p *Planner) line(w *watchlist.List, route apitype.Route) []plan.Line {
	s := scope{rest: route, modifiers: w.ModifiersOn(route)}
	body := p.compare(w.Kind.Object, s)
	if body == nil {
		return nil
	}
	return []plan.Line{{Path: route.String(), Compare: p.lineHelper(w, s, "", body)}}
}

func (p *Planner) lineHelper(w *watchlist.List, s scope, suffix string, body plan.Comparison) *plan.Helper {
	helper, isNew := p.helper(w.Kind.Object, w.Kind.Type, s, suffix)
	if isNew {
		helper.Body = body
	}
	return helper
}
