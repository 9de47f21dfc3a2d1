package analyze

import (
	"cmp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// rules plans the comparison of what w watches. complete is false if some path
// did not resolve. Then no other path is reported as having no effect.
func (a *analyzer) rules(w *watchList, complete bool) *plan.Rules {
	w.dropRepeatedPaths()
	rules := &plan.Rules{Kind: w.kind.Kind, Watched: w.unignoredSummary()}
	if !a.hasPlainMetadata(w) {
		return rules
	}
	if w.related {
		a.checkFieldMarkers(w.kind.object) // A subject's are checked already.
	}
	finalizers, owners := w.metadata("finalizers"), w.metadata("ownerReferences")
	rules.IgnoreFinalizers, rules.IgnoreOwnerReferences = w.ignores(finalizers), w.ignores(owners)
	rules.Ignored = w.ignoredPaths()
	if complete {
		a.checkPaths(w, finalizers, owners)
	}
	w.dropImpliedGeneration()

	compared := w.comparedRoutes()
	for _, route := range compared {
		rules.Lines = append(rules.Lines, a.lines(w, route)...)
	}
	rules.Lines = sortedLines(append(rules.Lines, a.jointLines(w, compared)...))
	rules.Guard = a.guard(w, compared)
	return rules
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

// checkPaths reports the paths that contradict others, or that have no effect.
// lifecycle lists the fields whose changes pass although they are not watched.
func (a *analyzer) checkPaths(w *watchList, lifecycle ...apitype.Route) {
	for _, m := range w.modifiers {
		a.checkModifier(w, m, lifecycle...)
	}
	a.warnOfBlindFields(w)
}

// checkModifier reports an ignore= or unordered= path that contradicts the others, or changes nothing.
func (a *analyzer) checkModifier(w *watchList, m modifier, lifecycle ...apitype.Route) {
	for _, path := range w.paths {
		if path.named && !m.unordered && m.route.Covers(path.route) {
			a.errorf(m.pos, "ignoring %s contradicts watching %s, at %s; remove one of the two", m.route, path.route, a.place(path.pos))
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
	if !a.universe.Rejected("watch") && !slices.ContainsFunc(w.paths, func(path watchedPath) bool { return path.route.Overlaps(m.route) }) {
		a.warnf(m.pos, "%s is not watched, so this has no effect; remove it, or add the path to fields", m.route)
	}
}

// lines returns the lines for one watched path. A struct gets one for each of its fields.
func (a *analyzer) lines(w *watchList, route apitype.Route) (lines []plan.Line) {
	a.useIgnoreMarkers(route) // A marker that a path overrules is not unused either.
	toStruct := route.Dereferenced()
	members := toStruct.End().Members()
	if members == nil || toStruct.End().IsMessage() || !route.IsSingle() || hopHas[markers.Compare](route[len(route)-1]) {
		return a.line(w, route)
	}
	known := slices.Clone(toStruct)
	for i := range known {
		known[i].Known = true
	}
	for _, member := range members {
		inner := member.Route
		// An inline struct that a function of the user's compares is one value.
		if at := slices.IndexFunc(inner, hopHas[markers.Compare]); at >= 0 {
			inner = inner[:at+1]
		}
		if a.useIgnoreMarkers(inner); !isIgnored(inner) {
			lines = append(lines, a.line(w, known.Then(inner...))...)
		}
	}
	if !toStruct.CanBeAbsent() {
		return lines
	}
	presence := a.lineHelper(w, scope{rest: route}, "Presence", plan.At{Steps: toStruct.Steps(), Then: plan.Unwatched})
	return []plan.Line{{Path: route.String(), Compare: presence, Present: toStruct.Steps(), Inner: sortedLines(lines)}}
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
