package analyze

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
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
	first, everyUpdate := all[0].Relation, false
	for _, marker := range all {
		args := marker.Relation
		if args.EveryUpdate {
			a.refuseBeside(marker, "everyUpdate", "passes every update", "fields", "ignore", "predicate")
		} else if args.Predicate != "" {
			a.refuseBeside(marker, "predicate", "says which updates pass", "fields", "ignore")
		}
		if everyUpdate = everyUpdate || args.EveryUpdate; args.Optional != first.Optional || args.Predicate != first.Predicate {
			a.errorf(marker.Pos, "this marker and the one at %s generate one watch, but differ in optional or predicate; make them agree, or give one a name=", a.place(all[0].Pos))
		}
	}
	if first.Optional {
		a.checkOptional(s, to.kind, all[0])
		relation.Flags = append(relation.Flags, plan.Flag{Field: "optional", Words: "If the CRD of " + to.kind.Name + " is missing, the watch starts once it is installed."})
	}

	w, quoted := &watchList{kind: to.kind, at: all[0].Pos}, all
	relation.Rules = &plan.Rules{Kind: to.kind.Kind, EveryUpdate: true}
	switch errorsBefore := a.diags.Errors(); {
	case everyUpdate:
	case first.Predicate != "":
		if marker := a.namedPredicate(to.kind, all[0]); marker != nil {
			args := marker.Args.(markers.Predicate)
			borrowed := a.watchListOf(to.kind, marker, args)
			borrowed.related = true
			relation.Rules = a.predicateRules(borrowed, marker, args, errorsBefore)
			relation.Rules.DropDeletes = false // A relation passes every deletion.
			quoted = slices.Concat(all, []*load.Marker{marker}, borrowed.fieldMarkers())
		}
	default:
		w = a.watchAny(to.kind, all)
		relation.Rules = a.rules(w, a.diags.Errors() == errorsBefore)
		// A cache may strip any field, so only a marker that names fields can rely on comparing them.
		relation.Rules.EveryUpdate = slices.ContainsFunc(all, func(marker *load.Marker) bool { return !marker.Has("fields") && !marker.Has("ignore") })
		if quoted = slices.Concat(all, w.fieldMarkers()); !relation.Rules.EveryUpdate {
			relation.Rules.Marker = all[0].Text
		}
	}
	a.declare(s, &relation.Func, verb+to.name, quoted...)
	return w
}

// checkOptional warns of a kind that cannot be missing while the controller runs.
func (a *analyzer) checkOptional(s *subject, other *kind, marker *load.Marker) {
	if other == s.kind {
		a.warnf(marker.At("optional", 0, 0), "the controller of %s cannot start without its own CRD, so optional has no effect; remove it", s.name)
	}
}

// namedPredicate returns the +kube:predicate that a relation's predicate= names. It
// is among this output's markers, or on the other kind's type. It returns nil after reporting why there is none.
func (a *analyzer) namedPredicate(k *kind, relation *load.Marker) *load.Marker {
	var candidates []*load.Marker
	for _, s := range a.allSubjects {
		if s.kind == k {
			candidates = append(candidates, s.markers...)
		}
	}
	for _, marker := range a.universe.NotesOn(k.name).Markers {
		if _, known := a.packageOf[marker]; !known {
			a.packageOf[marker] = k.name.Pkg().Path()
		}
		candidates = append(candidates, marker)
	}

	wanted, at := relation.Relation.Predicate, relation.At("predicate", 0, 0)
	var found *load.Marker
	var names []string
	for _, marker := range candidates {
		args, ok := marker.Args.(markers.Predicate)
		if !ok || args.Name == "" || marker == found {
			continue
		}
		if name := a.nameOf(marker, args.Name, ""); name != wanted && args.Name != wanted {
			names = append(names, name)
		} else if found == nil {
			found = marker
		} else {
			a.errorf(at, "%s has two predicates named %s, at %s and %s; rename one", k.Name, wanted, a.place(found.Pos), a.place(marker.Pos))
		}
	}
	switch slices.Sort(names); {
	case found != nil:
	case names == nil:
		a.lacksf([]string{"predicate"}, at, "%s has no named predicate; put +kube:predicate:name=%s on its type, or add this package-level marker: // +kube:predicate:for=%s,name=%[2]s,fields=PATHS", k.Name, wanted, relation.Relation.Type)
	default:
		a.lacksf([]string{"predicate"}, at, "%s has no predicate named %q; %s", k.Name, wanted, markers.Suggest(wanted, slices.Compact(names)))
	}
	return found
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
