package watchlist

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/fieldpath"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// Builder fills lists from the arguments of markers, and checks them.
type Builder struct {
	log   *finding.Log
	paths *fieldpath.Resolver
}

// NewBuilder returns a builder that resolves its paths with paths.
func NewBuilder(log *finding.Log, paths *fieldpath.Resolver) *Builder {
	return &Builder{log: log, paths: paths}
}

// OfPredicate returns the paths that a +kube:predicate names, or implies.
func (b *Builder) OfPredicate(k *kind.Kind, marker *load.Marker, args markers.Predicate) *List {
	w := &List{Kind: k, At: marker.Pos}
	if args.EveryUpdate {
		b.log.RefuseBeside(marker, "everyUpdate", "passes every update", "fields", "ignore", "also", "becomes", "unordered")
		return w
	}
	if len(args.Also) > 0 && len(args.Fields) > 0 {
		b.log.Errorf(marker.At("also", 0, 0), "also= adds to the desired state, which fields= replaces; put these paths in fields=")
	}
	b.watchFields(w, marker, args.Fields)
	if len(args.Fields) == 0 && (len(args.Becomes) == 0 || len(args.Also) > 0) {
		b.watchDesiredState(w)
	}
	for i, text := range args.Also {
		route, at := b.paths.Route(k, marker, "also", i, text), marker.At("also", i, 0)
		switch {
		case route == nil:
			continue
		case route.String() == "metadata":
			b.warnOfWholeMetadata(at, "or write everyUpdate=true")
		case len(args.Fields) == 0 && w.covers(route) && !route.IsIgnored():
			b.log.Warnf(at, "%s is watched already, so this has no effect; remove it", route)
		}
		w.AddNamed(route, at)
	}
	return w
}

// OfHash returns what a +kube:hash covers.
func (b *Builder) OfHash(k *kind.Kind, marker *load.Marker, args markers.Hash) *List {
	w := &List{Kind: k, At: marker.Pos}
	switch {
	case !k.IsStruct && !b.HasPlainMetadata(w):
	case len(args.Fields) > 0:
		b.watchFields(w, marker, args.Fields)
	case k.IsStruct:
		b.watchEverything(w)
	default:
		b.watchContent(w)
	}
	b.AddIgnored(w, marker, args.Ignore)
	b.AddUnordered(w, marker, args.Unordered)
	w.DropRepeatedPaths()
	return w
}

// HasPlainMetadata reports an object whose fields cannot be told apart.
func (b *Builder) HasPlainMetadata(w *List) bool {
	if route := w.Metadata("labels"); route == nil || !route.InMetadata() {
		b.log.Errorf(w.At, "cannot watch %s field by field: it marshals itself from unexported fields, or its ObjectMeta lacks the tag json:\"metadata\"; add the tag, or move the custom marshaling to a field's type", w.Kind.Name)
		return false
	}
	return true
}

func (b *Builder) watchDesiredState(w *List) {
	if !b.HasPlainMetadata(w) {
		return
	}
	for _, name := range []string{"labels", "annotations"} {
		w.add(watchedPath{route: w.Metadata(name), pos: w.At}, "metadata."+name)
	}
	b.watchContent(w)
}

// watchContent watches the top-level fields that kind.IsContent accepts.
func (b *Builder) watchContent(w *List) {
	w.Open = true
	for _, member := range w.Kind.Object.Members() {
		if kind.IsContent(member) {
			b.watchUnlessIgnored(w, member.Route, member.Route.String())
		}
	}
}

// watchUnlessIgnored watches a field that the user did not name.
func (b *Builder) watchUnlessIgnored(w *List, route apitype.Route, summary string) {
	if b.log.UseIgnoreMarkers(route); !route.IsIgnored() {
		w.add(watchedPath{route: route, pos: w.At}, summary)
	}
}

func (b *Builder) watchEverything(w *List) {
	if w.Kind.IsStruct {
		w.Open, w.summary = true, append(w.summary, "*")
		for _, member := range w.Kind.Object.Members() {
			b.watchUnlessIgnored(w, member.Route, "")
		}
		return
	}
	if !b.HasPlainMetadata(w) {
		return
	}
	w.Open, w.WithStatus, w.summary = true, true, append(w.summary, "*")
	for _, member := range w.Kind.Object.Members() {
		if member.Name == "metadata" {
			for _, inner := range member.Route.End().Members() {
				if inner.Name != "resourceVersion" && inner.Name != "managedFields" {
					w.add(watchedPath{route: member.Route.Then(inner.Route...), pos: w.At}, "")
				}
			}
		} else if !kind.IsTypeMeta(member.Route) {
			b.watchUnlessIgnored(w, member.Route, "")
		}
	}
}

func (b *Builder) watchFields(w *List, marker *load.Marker, fields []string) {
	for i, text := range fields {
		if text == "*" {
			b.watchEverything(w)
		} else if route := b.paths.Route(w.Kind, marker, "fields", i, text); route != nil {
			w.AddNamed(route, marker.At("fields", i, 0))
			if route.String() == "metadata" && !w.Kind.IsStruct {
				b.warnOfWholeMetadata(marker.At("fields", i, 0), "such as metadata.labels")
			}
		}
	}
}

// watchRelated fills in what an owns or ref marker watches of the other object.
func (b *Builder) watchRelated(w *List, marker *load.Marker, fields []string) {
	w.Related = true
	if b.watchFields(w, marker, fields); len(fields) == 0 {
		b.watchEverything(w)
	}
}

// AddIgnored adds the paths in a marker's ignore=.
func (b *Builder) AddIgnored(w *List, marker *load.Marker, paths []string) {
	for i, text := range paths {
		if route := b.paths.Route(w.Kind, marker, "ignore", i, text); route != nil {
			b.addModifier(w, Modifier{Route: route, Pos: marker.At("ignore", i, 0)}, route[:len(route)-1])
		}
	}
}

// AddUnordered adds the paths in a marker's unordered=.
func (b *Builder) AddUnordered(w *List, marker *load.Marker, paths []string) {
	for i, text := range paths {
		route, at := b.paths.Route(w.Kind, marker, "unordered", i, text), marker.At("unordered", i, 0)
		if route == nil {
			continue
		}
		if route = route.Dereferenced(); route.End().Kind != apitype.List {
			b.log.Errorf(at, "%s has type %s, and only a list has an order; end the path at the list", route, route.End())
			continue
		}
		b.addModifier(w, Modifier{route, true, at}, route)
	}
}

// addModifier adds m, unless one of the values around it is compared as a whole.
func (b *Builder) addModifier(w *List, m Modifier, around apitype.Route) {
	for i, hop := range m.Route {
		message := m.Route[:i]
		// Only a path that ends at the message, or above it, compares all of it.
		if hop.From.IsMessage() && slices.ContainsFunc(w.paths, func(p watchedPath) bool { return len(p.route) <= i && p.route.Overlaps(message) }) {
			b.log.Errorf(m.Pos, "%s is a protobuf message, which is compared as a whole; in fields, list only the parts of it that you want to watch", message)
			return
		}
	}
	for i, hop := range around {
		if custom := apitype.MarkerOn[markers.Compare](hop.Field); custom != nil {
			b.log.Errorf(m.Pos, "%s is compared by %s, at %s, so a path cannot go inside it; change that function instead", around[:i+1], custom.Args, b.log.Place(custom.Pos))
			return
		}
	}
	w.Modifiers = append(w.Modifiers, m)
}
