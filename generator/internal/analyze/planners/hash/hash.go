// Package hash plans +kube:hash: it turns a watch list into the rules that the hash reads at run time.
package hash

import (
	"maps"
	"reflect"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/subject"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:hash needs.
type Planner struct {
	Log     *finding.Log
	Model   *apitype.Model
	Speller apitype.Speller
	Lists   *watchlist.Builder
}

// Plan adds the features that a subject's +kube:hash markers ask for.
func (p Planner) Plan(s *subject.Subject) {
	for marker, args := range subject.MarkersOf[markers.Hash](s) {
		s.Add(p.hasher(s, marker, args))
	}
}

// hasher makes the watch list that a predicate with the same arguments has, and plans the hash of what that compares.
func (p Planner) hasher(s *subject.Subject, marker *load.Marker, args markers.Hash) *plan.Hasher {
	errorsBefore := p.Log.Errors()
	w := p.Lists.OfHash(s.Kind, marker, args)

	hasher := &plan.Hasher{Ignored: w.IgnoredPaths(), Overlooked: w.Overlooked(), OfStruct: s.Kind.IsStruct}
	if len(args.Fields) > 0 && (!s.Kind.IsStruct || !w.Open) {
		hasher.Hashed = w.UnignoredSummary()
	}
	if p.Log.Errors() == errorsBefore {
		p.Lists.CheckPaths(w)
	}
	if p.Log.Errors() == errorsBefore {
		w.DropImpliedGeneration()
		h := &hashPlanner{Planner: p, list: w, checked: map[*apitype.Type]bool{}}
		hasher.Object, hasher.Markers = h.objectRule(), p.markedStructs(w)
		if hasher.NeedsKey = h.coversSecret && !args.Unkeyed; args.Unkeyed && !h.coversSecret {
			p.Log.Warnf(marker.At("unkeyed", 0, 0), "this hash covers no data of a Secret, so it needs no key and unkeyed has no effect; remove it")
		}
	}
	s.Declare(&hasher.Func, naming.NameOf(p.Log, marker, args.Name, "")+"Hash", append([]*load.Marker{marker}, w.FieldMarkers()...)...)
	return hasher
}

// objectRule plans what counts of the whole object.
func (h *hashPlanner) objectRule() plan.HashRule {
	w := h.list
	compared, errorsBefore := w.ComparedRoutes(), h.Log.Errors()
	h.checkJointPaths(compared)
	rule := h.rule(w.Kind.Object, newSelection(compared, w.Modifiers))
	if len(rule.Parts) == 0 && h.Log.Errors() == errorsBefore {
		h.Log.Warnf(w.At, "this hash covers no field of %s, so it never changes; name the paths to hash in fields", w.Kind.Name)
	}
	if !w.Open {
		return rule
	}
	// The default and * also cover fields that are added later, so their rules list what is left out.
	rule = inverted(rule, w.Kind.Object)
	if !w.WithStatus && !w.Kind.IsStruct && w.Kind.Object.Member("status") == nil {
		rule.Parts = append(rule.Parts, plan.HashRule{Name: "status", Ignored: true})
	}
	for i, part := range rule.Parts {
		if w.WithStatus && part.Name == "metadata" && part.Only {
			rule.Parts[i] = inverted(part, w.Kind.Object.Member("metadata").End())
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
		case !rule.Parts[at].TakesAll() || member.Route.IsIgnored():
			all.Parts = append(all.Parts, rule.Parts[at])
		}
	}
	return all
}

// markedStructs lists the field markers of the whole object, and not only those under
// the hashed paths, since a field that is added later may have any of its types.
func (p Planner) markedStructs(w *watchlist.List) (marked []plan.MarkedStruct) {
	structs, rules := map[string]apitype.PlacedStruct{}, map[string][]plan.HashRule{}
	for _, placed := range p.Model.Structs(w.Kind.Object) {
		var fields []plan.HashRule
		for _, field := range placed.Fields {
			notes := &apitype.Field{Notes: field.Notes}
			rule := plan.HashRule{Name: field.JSONName, Ignored: apitype.HasMarker[markers.Ignore](notes), Unordered: apitype.HasMarker[markers.Unordered](notes)}
			if !rule.TakesAll() {
				fields = append(fields, rule)
			}
		}
		name := placed.Named.QualifiedName() + placed.Path
		if known, isKnown := rules[name]; isKnown && !reflect.DeepEqual(known, fields) {
			p.Log.Errorf(w.At, "cannot hash %s: two instances of the generic type %s hold anonymous structs with different field markers; give those structs names", w.Kind.Name, placed.Named.Name())
		}
		structs[name], rules[name] = placed, fields
	}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		if rules[name] == nil {
			continue
		}
		key := plan.StructName{Type: p.Speller.Spell(structs[name].Named), Text: structs[name].Path}
		if key.Type == nil {
			key.Text = name
		}
		marked = append(marked, plan.MarkedStruct{Name: key, Fields: rules[name]})
	}
	return marked
}
