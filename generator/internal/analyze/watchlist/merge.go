package watchlist

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/load"
)

// OfRelation watches what any of the markers watches: a path is ignored only if all of them ignore it.
func (b *Builder) OfRelation(k *kind.Kind, all []*load.Marker) *List {
	merged := &List{Kind: k, At: all[0].Pos}
	type pathID struct {
		route string
		named bool
	}
	seen := map[pathID]bool{}
	each := make([]*List, len(all))
	for i, marker := range all {
		args, before := marker.Relation, len(merged.paths)
		b.watchRelated(merged, marker, args.Fields)
		each[i] = &List{Kind: k, paths: slices.Clone(merged.paths[before:])}
		b.AddIgnored(each[i], marker, args.Ignore)

		merged.paths = merged.paths[:before]
		for _, path := range each[i].paths {
			if args.MetadataOnly && path.named && !path.route.InMetadata() {
				b.log.Warnf(path.pos, "a metadata-only watch cannot see %s, so every update passes; watch paths under metadata, or remove fields", path.route)
			}
			if id := (pathID{path.route.ID(), path.named}); !seen[id] {
				merged.paths, seen[id] = append(merged.paths, path), true
			}
		}
	}

	ignoredByAll := map[string]bool{}
	for i, own := range each {
		for _, m := range own.Modifiers {
			id := m.Route.ID()
			if _, known := ignoredByAll[id]; !known {
				ignoredByAll[id] = !slices.ContainsFunc(each, func(other *List) bool { return !other.Ignores(m.Route) })
			}
			if !ignoredByAll[id] {
				b.log.Warnf(m.Pos, "another +kube:%s of the same name does not ignore %s, so it stays watched; ignore it in each, or give this one a name=", all[i].Name, m.Route)
			} else if len(all) == 1 || !merged.Ignores(m.Route) {
				merged.Modifiers = append(merged.Modifiers, m)
			}
		}
	}
	if merged.WithStatus {
		merged.summary = []string{"*"}
	}
	return merged
}
