package apitype

import (
	"go/types"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// jsonField is a field that encoding/json finds in a struct, or in one that is embedded in it.
type jsonField struct {
	name   string
	tagged bool
	// path holds the embedded structs on the way, and then the field.
	path []*types.Var
}

// jsonFields returns the fields that encoding/json reads and writes. Of several
// with one name, it takes the shallowest, and among those the one with a tag.
// If that still leaves two it takes neither, and the name is ambiguous.
func jsonFields(outer types.Type) (fields []jsonField, ambiguous []string) {
	decided := map[string]bool{}
	var seen []types.Type
	for level := []embedded{{t: outer, times: 1}}; len(level) > 0; {
		var found []jsonField
		var next []embedded
		for _, e := range level {
			if !slices.ContainsFunc(seen, e.is) {
				seen = append(seen, e.t)
				found, next = e.scan(found, next)
			}
		}
		rivals := map[string][]jsonField{}
		for _, field := range found {
			rivals[field.name] = append(rivals[field.name], field)
		}
		for _, field := range found {
			if decided[field.name] {
				continue
			}
			decided[field.name] = true
			best := rivals[field.name]
			if len(best) > 1 {
				best = slices.DeleteFunc(best, func(rival jsonField) bool { return !rival.tagged })
			}
			if len(best) == 1 {
				fields = append(fields, best[0])
			} else {
				ambiguous = append(ambiguous, field.name)
			}
		}
		level = next
	}
	return fields, ambiguous
}

// embedded is a struct whose fields are flattened, and how many times that happens at its depth.
type embedded struct {
	t     types.Type
	path  []*types.Var
	times int
}

func (e embedded) is(t types.Type) bool {
	return types.Identical(e.t, t)
}

// scan adds the struct's own fields to found, and the structs that it embeds to next.
func (e embedded) scan(found []jsonField, next []embedded) ([]jsonField, []embedded) {
	for _, field := range ownFields(e.t.Underlying().(*types.Struct)) {
		path, inner := append(slices.Clip(e.path), field.Var), derefGo(field.Type())
		if !field.isInline() {
			found = append(found, slices.Repeat([]jsonField{{field.jsonName(), field.tag != "", path}}, e.times)...)
		} else if at := slices.IndexFunc(next, func(other embedded) bool { return other.is(inner) }); at >= 0 {
			next[at].times++
		} else {
			next = append(next, embedded{inner, path, 1})
		}
	}
	return found, next
}

// selector returns the exported names on the way to the field, which is how a Route spells it.
func (f jsonField) selector() string {
	var names []string
	for _, field := range f.path {
		if field.Exported() {
			names = append(names, field.Name())
		}
	}
	return strings.Join(names, ".")
}

// HiddenMembers returns the JSON fields of a struct that Members lacks, because
// no other package can name them, as behind an embedded pointer to an
// unexported struct. Their routes pass unexported fields, which only reflection can follow.
func (m *Model) HiddenMembers(t *Type) (members []Member) {
	if _, isStruct := t.Go.Underlying().(*types.Struct); !isStruct || t.Kind == Leaf && t.Whole != plan.ByReflection || encodesItself(t.Go) {
		return nil
	}
	fields, _ := jsonFields(t.Go)
	for _, found := range fields {
		if t.Member(found.name) != nil {
			continue
		}
		var route Route
		from := t
		for i, v := range found.path {
			field := &Field{Notes: m.universe.NotesOn(v), Var: v, JSONName: found.name, Inline: i < len(found.path)-1, Type: m.Of(v.Type())}
			if route = route.Then(FieldHop(from, field)); field.Inline {
				route = route.Dereferenced()
			}
			from = route.End()
		}
		members = append(members, Member{found.name, route})
	}
	return members
}
