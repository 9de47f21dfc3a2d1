package watchlist

import (
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
)

// CheckPaths reports the paths that contradict others, or that have no effect.
// lifecycle lists the fields whose changes pass although they are not watched.
func (b *Builder) CheckPaths(w *List, lifecycle ...apitype.Route) {
	for _, m := range w.Modifiers {
		b.checkModifier(w, m, lifecycle...)
	}
	b.warnOfBlindFields(w)
}

// checkModifier reports an ignore= or unordered= path that contradicts the others, or changes nothing.
func (b *Builder) checkModifier(w *List, m Modifier, lifecycle ...apitype.Route) {
	for _, path := range w.paths {
		if path.named && !m.Unordered && m.Route.Covers(path.route) {
			b.log.Errorf(m.Pos, "ignoring %s contradicts watching %s, at %s; remove one of the two", m.Route, path.route, b.log.Place(path.pos))
			return
		}
	}
	for _, route := range lifecycle {
		if !m.Unordered && m.Route.Covers(route) {
			return
		}
		if route.Covers(m.Route) && !w.Ignores(route) {
			b.log.Errorf(m.Pos, "every change to %s passes unless all of it is ignored; write ignore=%[1]s, or remove this path", route)
			return
		}
	}
	if !slices.ContainsFunc(w.paths, func(path watchedPath) bool { return path.route.Overlaps(m.Route) }) && !b.log.Lacks("watch") {
		b.log.Warnf(m.Pos, "%s is not watched, so this has no effect; remove it, or add the path to fields", m.Route)
	}
}

func (b *Builder) warnOfWholeMetadata(pos token.Pos, advice string) {
	b.log.Warnf(pos, "metadata holds resourceVersion, so every update passes; name its fields, %s", advice)
}
