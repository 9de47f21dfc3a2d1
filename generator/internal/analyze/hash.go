package analyze

import (
	"maps"
	"reflect"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["hash"] = planner{subject: (*analyzer).hashers, takesStructs: true}
}

func (a *analyzer) hashers(s *subject) {
	for marker, args := range markersOf[markers.Hash](s) {
		s.add(a.hasher(s, marker, args))
	}
}

// hasher makes the watch list that a predicate with the same arguments has, and plans the hash of what that compares.
func (a *analyzer) hasher(s *subject, marker *load.Marker, args markers.Hash) *plan.Hasher {
	errorsBefore := a.diags.Errors()
	w := &watchList{kind: s.kind, at: marker.Pos}
	switch {
	case !s.kind.isStruct && !a.hasPlainMetadata(w):
	case len(args.Fields) > 0:
		a.watchFields(w, marker, args.Fields)
	case s.kind.isStruct:
		a.watchEverything(w)
	default:
		a.watchContent(w)
	}
	a.addIgnored(w, marker, args.Ignore)
	a.addUnordered(w, marker, args.Unordered)
	w.dropRepeatedPaths()

	hasher := &plan.Hasher{Ignored: w.ignoredPaths(), OfStruct: s.kind.isStruct}
	if len(args.Fields) > 0 && (!s.kind.isStruct || !w.open) {
		hasher.Hashed = w.unignoredSummary()
	}
	if a.diags.Errors() == errorsBefore {
		a.checkPaths(w)
	}
	if a.diags.Errors() == errorsBefore {
		w.dropImpliedGeneration()
		p := &hashPlanner{analyzer: a, list: w, checked: map[*apitype.Type]bool{}}
		hasher.Object, hasher.Markers = p.objectRule(), a.markedStructs(w)
		if hasher.NeedsKey = p.coversSecret && !args.Unkeyed; args.Unkeyed && !p.coversSecret {
			a.warnf(marker.At("unkeyed", 0, 0), "this hash covers no data of a Secret, so it needs no key and unkeyed has no effect; remove it")
		}
	}
	a.declare(s, &hasher.Func, a.nameOf(marker, args.Name, "")+"Hash", append([]*load.Marker{marker}, w.fieldMarkers()...)...)
	return hasher
}

// objectRule plans what counts of the whole object.
func (p *hashPlanner) objectRule() plan.HashRule {
	w := p.list
	compared, errorsBefore := w.comparedRoutes(), p.diags.Errors()
	p.checkJointPaths(compared)
	rule := p.rule(w.kind.object, newSelection(compared, w.modifiers))
	if len(rule.Parts) == 0 && p.diags.Errors() == errorsBefore {
		p.warnf(w.at, "this hash covers no field of %s, so it never changes; name the paths to hash in fields", w.kind.Name)
	}
	if !w.open {
		return rule
	}
	// The default and * also cover fields that are added later, so their rules list what is left out.
	rule = inverted(rule, w.kind.object)
	if !w.withStatus && !w.kind.isStruct && w.kind.object.Member("status") == nil {
		rule.Parts = append(rule.Parts, plan.HashRule{Name: "status", Ignored: true})
	}
	for i, part := range rule.Parts {
		if w.withStatus && part.Name == "metadata" && part.Only {
			rule.Parts[i] = inverted(part, w.kind.object.Member("metadata").End())
		}
	}
	return rule
}

// inverted turns a rule that lists the fields of a struct that count into one that lists those that do not.
func inverted(rule plan.HashRule, t *apitype.Type) plan.HashRule {
	all := plan.HashRule{Name: rule.Name}
	for _, member := range t.Members() {
		switch at := slices.IndexFunc(rule.Parts, func(part plan.HashRule) bool { return part.Name == member.Name }); {
		case at < 0:
			all.Parts = append(all.Parts, plan.HashRule{Name: member.Name, Ignored: true})
		case !rule.Parts[at].TakesAll() || isIgnored(member.Route):
			all.Parts = append(all.Parts, rule.Parts[at])
		}
	}
	return all
}

// markedStructs lists the field markers of the whole object, and not only those under
// the hashed paths, since a field that is added later may have any of its types.
func (a *analyzer) markedStructs(w *watchList) (marked []plan.MarkedStruct) {
	structs, rules := map[string]apitype.PlacedStruct{}, map[string][]plan.HashRule{}
	for _, placed := range a.model.Structs(w.kind.object) {
		var fields []plan.HashRule
		for _, field := range placed.Fields {
			notes := &apitype.Field{Notes: field.Notes}
			rule := plan.HashRule{Name: field.JSONName, Ignored: hasMarker[markers.Ignore](notes), Unordered: hasMarker[markers.Unordered](notes)}
			if !rule.TakesAll() {
				fields = append(fields, rule)
			}
		}
		name := placed.Named.QualifiedName() + placed.Path
		if known, isKnown := rules[name]; isKnown && !reflect.DeepEqual(known, fields) {
			a.errorf(w.at, "cannot hash %s: two instances of the generic type %s hold anonymous structs with different field markers; give those structs names", w.kind.Name, placed.Named.Name())
		}
		structs[name], rules[name] = placed, fields
	}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		if rules[name] == nil {
			continue
		}
		key := plan.StructName{Type: a.speller.Spell(structs[name].Named), Text: structs[name].Path}
		if key.Type == nil {
			key.Text = name
		}
		marked = append(marked, plan.MarkedStruct{Name: key, Fields: rules[name]})
	}
	return marked
}
