package analyze

import (
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// watchList is what one predicate watches of a kind.
type watchList struct {
	kind      *kind
	at        token.Pos
	paths     []watchedPath
	modifiers []modifier
	// summary names the paths for a reader.
	summary []string
	// open says that top-level fields added later are watched, and withStatus that a status is too.
	open, withStatus bool
	// related says that kind is the other side of a relation, and not the subject.
	related bool
}

type watchedPath struct {
	route apitype.Route
	pos   token.Pos
	// named is set for a path that the user wrote, which overrules +kube:ignore.
	named bool
}

// modifier is an ignore= or unordered= path. It gets shorter as a comparison goes deeper.
type modifier struct {
	route     apitype.Route
	unordered bool
	pos       token.Pos
}

func (w *watchList) add(path watchedPath, summary string) {
	w.paths = append(w.paths, path)
	if summary != "" && !slices.Contains(w.summary, summary) {
		w.summary = append(w.summary, summary)
	}
}

func (w *watchList) unignoredSummary() []string {
	ignored := map[string]bool{}
	for _, path := range w.paths {
		if w.ignores(path.route) {
			ignored[path.route.String()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(w.summary), func(path string) bool { return ignored[path] })
}

func (w *watchList) ignoredPaths() (paths []string) {
	for _, m := range w.modifiers {
		if !m.unordered {
			paths = append(paths, m.route.String())
		}
	}
	return paths
}

func (w *watchList) covers(route apitype.Route) bool {
	return slices.ContainsFunc(w.paths, func(p watchedPath) bool { return p.route.Covers(route) })
}

func (w *watchList) ignores(route apitype.Route) bool {
	return slices.ContainsFunc(w.modifiers, func(m modifier) bool { return !m.unordered && m.route.Covers(route) })
}

// modifiersOn returns the modifiers that overlap any of the routes.
func (w *watchList) modifiersOn(routes ...apitype.Route) []modifier {
	return slices.DeleteFunc(slices.Clone(w.modifiers), func(m modifier) bool { return !slices.ContainsFunc(routes, m.route.Overlaps) })
}

// fieldMarkers returns the markers that change how the insides of the watched paths are compared.
func (w *watchList) fieldMarkers() (found []*load.Marker) {
	walked := map[*apitype.Type]bool{}
	for _, path := range w.paths {
		var fields []*apitype.Field
		if end := path.route.End(); !walked[end] {
			fields, walked[end] = end.ReachableFields(hasAnyMarker), true
		}
		for _, field := range append(fields, path.route.LastField()) {
			for _, marker := range field.Markers {
				if marker.Name == "unordered" || marker.Name == "compare" || marker.Name == "ignore" && field != path.route.LastField() {
					found = append(found, marker)
				}
			}
		}
	}
	return found
}

// metadata returns the route to a field of the object's metadata.
func (w *watchList) metadata(name string) apitype.Route {
	for _, member := range w.kind.object.Members() {
		if member.Route.End().IsMeta("ObjectMeta") {
			return member.Route.Then(member.Route.End().Member(name)...)
		}
	}
	return nil
}

// hasPlainMetadata reports an object whose fields cannot be told apart.
func (a *analyzer) hasPlainMetadata(w *watchList) bool {
	if route := w.metadata("labels"); route == nil || !route.InMetadata() {
		a.errorf(w.at, "cannot watch %s field by field: it marshals itself from unexported fields, or its ObjectMeta lacks the tag json:\"metadata\"; add the tag, or move the custom marshaling to a field's type", w.kind.Name)
		return false
	}
	return true
}

func (a *analyzer) watchDesiredState(w *watchList) {
	if !a.hasPlainMetadata(w) {
		return
	}
	for _, name := range []string{"labels", "annotations"} {
		w.add(watchedPath{route: w.metadata(name), pos: w.at}, "metadata."+name)
	}
	a.watchContent(w)
}

// watchContent watches the top-level fields that isContent accepts.
func (a *analyzer) watchContent(w *watchList) {
	w.open = true
	for _, member := range w.kind.object.Members() {
		if isContent(member) {
			a.watchUnlessIgnored(w, member.Route, member.Route.String())
		}
	}
}

// isContent reports whether a top-level field is other than apiVersion, kind, metadata and status.
func isContent(member apitype.Member) bool {
	return !isTypeMeta(member.Route) && member.Name != "metadata" && member.Name != "status"
}

// watchUnlessIgnored watches a field that the user did not name.
func (a *analyzer) watchUnlessIgnored(w *watchList, route apitype.Route, summary string) {
	if a.useIgnoreMarkers(route); !isIgnored(route) {
		w.add(watchedPath{route: route, pos: w.at}, summary)
	}
}

func (a *analyzer) watchEverything(w *watchList) {
	if w.kind.isStruct {
		w.open, w.summary = true, append(w.summary, "*")
		for _, member := range w.kind.object.Members() {
			a.watchUnlessIgnored(w, member.Route, "")
		}
		return
	}
	if !a.hasPlainMetadata(w) {
		return
	}
	w.open, w.withStatus, w.summary = true, true, append(w.summary, "*")
	for _, member := range w.kind.object.Members() {
		if member.Name == "metadata" {
			for _, inner := range member.Route.End().Members() {
				if inner.Name != "resourceVersion" && inner.Name != "managedFields" {
					w.add(watchedPath{route: member.Route.Then(inner.Route...), pos: w.at}, "")
				}
			}
		} else if !isTypeMeta(member.Route) {
			a.watchUnlessIgnored(w, member.Route, "")
		}
	}
}

func (a *analyzer) watchFields(w *watchList, marker *load.Marker, fields []string) {
	for i, text := range fields {
		if text == "*" {
			a.watchEverything(w)
		} else if route := a.route(w.kind, marker, "fields", i, text); route != nil {
			w.add(watchedPath{route, marker.At("fields", i, 0), true}, route.String())
			if route.String() == "metadata" && !w.kind.isStruct {
				a.warnf(marker.At("fields", i, 0), "metadata holds resourceVersion, so every update passes; name its fields, such as metadata.labels")
			}
		}
	}
}

// watchRelated fills in what an owns or ref marker watches of the other object.
func (a *analyzer) watchRelated(w *watchList, marker *load.Marker, fields []string) {
	w.related = true
	if a.watchFields(w, marker, fields); len(fields) == 0 {
		a.watchEverything(w)
	}
}

func (a *analyzer) addIgnored(w *watchList, marker *load.Marker, paths []string) {
	for i, text := range paths {
		if route := a.route(w.kind, marker, "ignore", i, text); route != nil {
			a.addModifier(w, modifier{route: route, pos: marker.At("ignore", i, 0)}, route[:len(route)-1])
		}
	}
}

func (a *analyzer) addUnordered(w *watchList, marker *load.Marker, paths []string) {
	for i, text := range paths {
		route, at := a.route(w.kind, marker, "unordered", i, text), marker.At("unordered", i, 0)
		if route == nil {
			continue
		}
		if route = route.Dereferenced(); route.End().Kind != apitype.List {
			a.errorf(at, "%s has type %s, and only a list has an order; end the path at the list", route, route.End())
			continue
		}
		a.addModifier(w, modifier{route, true, at}, route)
	}
}

// addModifier adds m, unless one of the values around it is compared as a whole.
func (a *analyzer) addModifier(w *watchList, m modifier, around apitype.Route) {
	for i, hop := range m.route {
		message := m.route[:i]
		// Only a path that ends at the message, or above it, compares all of it.
		if hop.From.IsMessage() && slices.ContainsFunc(w.paths, func(p watchedPath) bool { return len(p.route) <= i && p.route.Overlaps(message) }) {
			a.errorf(m.pos, "%s is a protobuf message, which is compared as a whole; in fields, list only the parts of it that you want to watch", message)
			return
		}
	}
	for i, hop := range around {
		if custom := markerOn[markers.Compare](hop.Field); custom != nil {
			a.errorf(m.pos, "%s is compared by %s, at %s, so a path cannot go inside it; change that function instead", around[:i+1], custom.Args, a.place(custom.Pos))
			return
		}
	}
	w.modifiers = append(w.modifiers, m)
}

// isIgnored reports whether a route passes a field with +kube:ignore.
func isIgnored(route apitype.Route) bool {
	return slices.ContainsFunc(route, hopHas[markers.Ignore])
}

// hopHas reports whether a hop leads to a field with a marker of one kind.
func hopHas[A markers.Args](hop apitype.Hop) bool {
	return hasMarker[A](hop.Field)
}

// useIgnoreMarkers records that each +kube:ignore on a route took effect, so that none is reported as unused.
func (a *analyzer) useIgnoreMarkers(route apitype.Route) {
	for _, hop := range route {
		if marker := markerOn[markers.Ignore](hop.Field); marker != nil {
			a.used[marker] = true
		}
	}
}
