package analyze

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// rules plans the comparison of what w watches. If w is not complete, because
// some path did not resolve, it does not say that others have no effect.
func (a *analyzer) rules(w *watchList, complete bool) *plan.Rules {
	rules := &plan.Rules{Kind: w.kind.Kind, Watched: w.unignoredSummary()}
	if !a.hasPlainMetadata(w) {
		return rules
	}
	a.checkFieldMarkers(w.kind.object)
	finalizers, owners := w.metadata("finalizers"), w.metadata("ownerReferences")
	rules.IgnoreFinalizers, rules.IgnoreOwnerReferences = w.ignores(finalizers), w.ignores(owners)
	for _, m := range w.modifiers {
		if !m.unordered {
			rules.Ignored = append(rules.Ignored, m.route.String())
		}
		if complete {
			a.checkModifier(w, m, finalizers, owners)
		}
	}

	var compared []apitype.Route
	for i, path := range w.paths {
		if w.isRedundant(i) || w.ignores(path.route) {
			continue
		}
		compared = append(compared, path.route)
		rules.Lines = appendLines(rules.Lines, a.lines(w, path.route))
	}
	rules.Lines = appendLines(rules.Lines, a.jointLines(w, compared))
	sortLines(rules.Lines)
	rules.Guard = a.guard(w)
	return rules
}

// appendLines adds those of more that are not there yet.
func appendLines(lines, more []plan.Line) []plan.Line {
	for _, line := range more {
		if !slices.ContainsFunc(lines, func(other plan.Line) bool { return other.Compare == line.Compare }) {
			lines = append(lines, line)
		}
	}
	return lines
}

func sortLines(lines []plan.Line) {
	slices.SortStableFunc(lines, func(x, y plan.Line) int { return cmp.Compare(x.Path, y.Path) })
}

// checkModifier reports an ignore= or unordered= path that contradicts the others, or changes nothing.
func (a *analyzer) checkModifier(w *watchList, m modifier, lifecycle ...apitype.Route) {
	for _, path := range w.paths {
		if path.named && !m.unordered && m.route.Covers(path.route) {
			a.errorf(m.pos, "ignoring %s contradicts watching %s, at %s; ignore only subtracts, so remove one", m.route, path.route, a.place(path.pos))
			return
		}
	}
	for _, route := range lifecycle {
		if !m.unordered && m.route.Covers(route) {
			return
		}
		if route.Covers(m.route) && !w.ignores(route) {
			a.errorf(m.pos, "every change to %s passes unless all of it is ignored; write ignore=%[1]s, or remove this path", route)
			return
		}
	}
	if !slices.ContainsFunc(w.paths, func(path watchedPath) bool { return path.route.Overlaps(m.route) }) {
		a.warnf(m.pos, "%s is not watched, so this has no effect; remove it, or add the path to fields", m.route)
	}
}

// isRedundant reports whether a wider path compares all that path i does.
func (w *watchList) isRedundant(i int) bool {
	route := w.paths[i].route
	return slices.ContainsFunc(w.paths, func(wider watchedPath) bool {
		return wider.route.Covers(route) && !route.Covers(wider.route) && !slices.ContainsFunc(route, func(hop apitype.Hop) bool {
			return hasMarker[markers.Ignore](hop.Field) || hasMarker[markers.Compare](hop.Field)
		})
	})
}

// lines returns the lines for one watched path. A struct gets one for each of its fields.
func (a *analyzer) lines(w *watchList, route apitype.Route) (lines []plan.Line) {
	a.isIgnored(route) // Being overruled by a path is an effect of the marker too.
	toStruct := route.Dereferenced()
	members := toStruct.End().Members()
	if members == nil || toStruct.End().IsMessage() || !route.IsSingle() || hasMarker[markers.Compare](route[len(route)-1].Field) {
		return a.line(w, route)
	}
	known := slices.Clone(toStruct)
	for i := range known {
		known[i].Known = true
	}
	for _, member := range members {
		inner := member.Route
		// An inline struct that a function of the user's compares is one value.
		if at := slices.IndexFunc(inner, func(hop apitype.Hop) bool { return hasMarker[markers.Compare](hop.Field) }); at >= 0 {
			inner = inner[:at+1]
		}
		if !a.isIgnored(inner) {
			lines = appendLines(lines, a.line(w, known.Then(inner...)))
		}
	}
	if !toStruct.CanBeAbsent() {
		return lines
	}
	sortLines(lines)
	presence := a.lineHelper(w, scope{rest: route}, "Presence", plan.At{Steps: toStruct.Steps(), Then: plan.Unwatched})
	return []plan.Line{{Path: route.String(), Compare: presence, Present: toStruct.Steps(), Inner: lines}}
}

func (a *analyzer) line(w *watchList, route apitype.Route) []plan.Line {
	s := scope{rest: route, modifiers: w.modifiersOn(route)}
	body := a.compare(w.kind.object, s)
	if body == nil {
		return nil
	}
	return []plan.Line{{Path: route.String(), Compare: a.lineHelper(w, s, "", body)}}
}

func (a *analyzer) lineHelper(w *watchList, s scope, suffix string, body plan.Comparison) *plan.Helper {
	helper, isNew := a.helper(w.kind.object, w.kind.Type, s, suffix)
	if isNew {
		helper.Body = body
	}
	return helper
}

// guard plans what to compare by reflection if a type changes after generation.
func (a *analyzer) guard(w *watchList) *plan.Guard {
	guard := &plan.Guard{WithStatus: w.withStatus}
	add := func(route apitype.Route) {
		// Reflection follows fields, and takes a list or a map whole.
		route, _ = route.Cut(func(hop apitype.Hop) bool { return hop.Kind != plan.StepField && hop.Kind != plan.StepDeref })
		if w.ignores(route) || !a.layouts.Add(route.End()) {
			return
		}
		var names []string
		for _, hop := range route {
			if hop.Field != nil {
				names = append(names, hop.Field.Var.Name())
			}
		}
		if value := (plan.WatchedValue{Path: route.String(), Selector: strings.Join(names, ".")}); !slices.Contains(guard.Watched, value) {
			a.layouts.AddPlace(w.kind.object, value.Selector, route.End())
			guard.Watched = append(guard.Watched, value)
		}
	}
	for i, path := range w.paths {
		switch {
		case w.withStatus && path.route.InMetadata():
			add(w.kind.object.Member("metadata"))
		case !w.isRedundant(i) && !w.ignores(path.route):
			add(path.route)
		}
	}
	if w.open {
		object := w.kind.object
		for _, field := range apitype.APIFields(object.Go.Underlying().(*types.Struct)) {
			guard.TopLevel = append(guard.TopLevel, field.Name())
			// An inline struct can gain top-level fields too.
			if inner := a.model.Of(field.Type()); field.Embedded() && !inner.IsMeta("TypeMeta") && !inner.IsMeta("ObjectMeta") && !isNamedMember(object, field) && a.layouts.Add(inner) {
				guard.Watched = append(guard.Watched, plan.WatchedValue{Path: "*", Selector: field.Name()})
			}
		}
	}
	if guard.Watched == nil && guard.TopLevel == nil {
		return nil
	}
	return guard
}

func isNamedMember(t *apitype.Type, field *types.Var) bool {
	return slices.ContainsFunc(t.Fields, func(f *apitype.Field) bool { return f.Var == field && !f.Inline })
}
