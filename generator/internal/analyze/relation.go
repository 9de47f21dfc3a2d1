package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// target is the kind that a relation watches, and the end of its function's name.
type target struct {
	kind *kind
	name string
}

// targetsOf resolves type= and name= for a subject's markers of one relation.
// Kinds that would get the same default name get a prefix. A marker whose type does not resolve is left out.
func (a *analyzer) targetsOf(all []*load.Marker) map[*load.Marker]target {
	targets, claimOf := map[*load.Marker]target{}, map[*kind]*claim{}
	var claims []*claim
	var byDefault []*load.Marker
	for _, marker := range all {
		k := a.kindIn(marker, "type", 0, marker.Relation.Type)
		if k == nil {
			continue
		}
		own, chosen := a.nameOfKind(k)
		name := a.nameOf(marker, marker.Relation.Name, own)
		if targets[marker] = (target{k, name}); name != own {
			continue
		}
		if claimOf[k] == nil {
			claimOf[k] = &claim{kind: k.Kind, name: own, suffixes: []string{""}, chosen: chosen}
			claims = append(claims, claimOf[k])
		}
		claimOf[k].chosen, byDefault = claimOf[k].chosen || marker.Has("name"), append(byDefault, marker)
	}
	qualify(claims)
	for _, marker := range byDefault {
		t := targets[marker]
		targets[marker] = target{t.kind, claimOf[t.kind].prefix + t.name}
	}
	return targets
}

// relate plans the arguments that all relations take, for the markers that share one
// function, and declares it as <Subject><verb><Name>. It returns what is watched of the target.
func (a *analyzer) relate(s *subject, relation *plan.Relation, verb string, to target, all ...*load.Marker) *watchList {
	if relation.MetadataOnly = all[0].Relation.MetadataOnly; relation.MetadataOnly {
		a.needGroup(to.kind.Kind, all[0].At("metadataOnly", 0, 0))
	}
	errorsBefore := a.diags.Errors()
	w := a.watchAny(to.kind, all)
	relation.Rules = a.rules(w, a.diags.Errors() == errorsBefore)
	// A cache may strip any field, so only a marker that names fields can rely on comparing them.
	relation.Rules.EveryUpdate = slices.ContainsFunc(all, func(marker *load.Marker) bool { return !marker.Has("fields") && !marker.Has("ignore") })
	a.declare(s, &relation.Func, verb+to.name, slices.Concat(all, w.fieldMarkers())...)
	return w
}

// watchAny watches what any of the markers watches: a path is ignored only if all of them ignore it.
func (a *analyzer) watchAny(k *kind, all []*load.Marker) *watchList {
	merged := &watchList{kind: k, at: all[0].Pos}
	type pathID struct {
		route string
		named bool
	}
	seen := map[pathID]bool{}
	each := make([]*watchList, len(all))
	for i, marker := range all {
		args, before := marker.Relation, len(merged.paths)
		a.watchRelated(merged, marker, args.Fields)
		each[i] = &watchList{kind: k, paths: slices.Clone(merged.paths[before:])}
		a.addIgnored(each[i], marker, args.Ignore)

		merged.paths = merged.paths[:before]
		for _, path := range each[i].paths {
			if args.MetadataOnly && path.named && !path.route.InMetadata() {
				a.warnf(path.pos, "a metadata-only watch cannot see %s, so every update passes; watch paths under metadata, or remove fields", path.route)
			}
			if id := (pathID{path.route.ID(), path.named}); !seen[id] {
				merged.paths, seen[id] = append(merged.paths, path), true
			}
		}
	}

	ignoredByAll := map[string]bool{}
	for i, own := range each {
		for _, m := range own.modifiers {
			id := m.route.ID()
			if _, known := ignoredByAll[id]; !known {
				ignoredByAll[id] = !slices.ContainsFunc(each, func(other *watchList) bool { return !other.ignores(m.route) })
			}
			if !ignoredByAll[id] {
				a.warnf(m.pos, "another +kube:%s of the same name does not ignore %s, so it stays watched; ignore it in each, or give this one a name=", all[i].Name, m.route)
			} else if len(all) == 1 || !merged.ignores(m.route) {
				merged.modifiers = append(merged.modifiers, m)
			}
		}
	}
	if merged.withStatus {
		merged.summary = []string{"*"}
	}
	return merged
}
