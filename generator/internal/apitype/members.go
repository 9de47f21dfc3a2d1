package apitype

import (
	"errors"
	"fmt"
	"slices"
)

// Member is a field of a struct's JSON form, which may come from an inline struct.
type Member struct {
	Name  string
	Route Route
}

// memberTable holds a type's members.
type memberTable struct {
	all    []Member
	byName map[string]Route
	// ambiguous holds the names that encoding/json leaves out, because two fields have them.
	ambiguous []string
}

// Members returns the JSON fields of a struct or a message, in source order. Of
// several fields with one name, it has encoding/json's choice. The caller must not change the result.
func (t *Type) Members() []Member {
	return slices.Clip(t.memberTable().all)
}

// Member returns the route to a JSON field of a struct, or nil.
func (t *Type) Member(name string) Route {
	return slices.Clip(t.memberTable().byName[name])
}

func (t *Type) memberTable() *memberTable {
	if t.members == nil {
		t.members = &memberTable{all: t.messageMembers, byName: map[string]Route{}}
		if t.Kind == Struct && !t.Sealed {
			t.members.all, t.members.ambiguous = t.structMembers()
		}
		for _, member := range slices.Backward(t.members.all) {
			t.members.byName[member.Name] = member.Route
		}
	}
	return t.members
}

func (t *Type) structMembers() (members []Member, ambiguous []string) {
	fields, ambiguous := jsonFields(t.Go)
	chosen := map[string]string{}
	for _, field := range fields {
		chosen[field.name] = field.selector()
	}
	encodes := encodesItself(t.Go)
	var visit func(t *Type, prefix Route, selector string, inside []*Type)
	visit = func(t *Type, prefix Route, selector string, inside []*Type) {
		for _, field := range t.Fields {
			route, selector := prefix.Then(FieldHop(t, field)), selector+field.Var.Name()
			choice, hasChoice := chosen[field.JSONName]
			switch {
			case field.Inline:
				if route = route.Dereferenced(); !slices.Contains(inside, route.End()) {
					visit(route.End(), route, selector+".", append(slices.Clip(inside), route.End()))
				}
			case choice == selector,
				// A struct's own code may read what encoding/json would leave out.
				!hasChoice && encodes,
				// An embedded struct that is compared as a whole stands in for its fields.
				embedsStruct(field.Var) && !field.tagged:
				members = append(members, Member{field.JSONName, route})
			}
		}
	}
	visit(t, nil, "", []*Type{t})
	return members, ambiguous
}

// Reachable returns t and every type inside it, each once. The caller must not change the result.
func (t *Type) Reachable() []*Type {
	if t.reachable == nil {
		all, seen := []*Type{t}, map[*Type]bool{t: true}
		for i := 0; i < len(all); i++ {
			for _, hop := range all[i].hops() {
				if !seen[hop.To] {
					all, seen[hop.To] = append(all, hop.To), true
				}
			}
		}
		t.reachable = slices.Clip(all)
	}
	return t.reachable
}

// ReachableFields returns the fields inside t that want accepts, each once.
func (t *Type) ReachableFields(want func(*Field) bool) (fields []*Field) {
	for _, inner := range t.Reachable() {
		for _, field := range inner.Fields {
			if want(field) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// hops returns the ways one level into t.
func (t *Type) hops() []Hop {
	switch {
	case t.inner != nil:
	case t.Kind == Pointer:
		t.inner = []Hop{DerefHop(t)}
	case t.Kind == List, t.Kind == Map:
		t.inner = []Hop{EachHop(t)}
	default:
		for _, field := range t.Fields {
			t.inner = append(t.inner, FieldHop(t, field))
		}
	}
	return t.inner
}

// RoutesTo returns every route from t to a field. It fails if there are endlessly many, or too many.
func (t *Type) RoutesTo(field *Field) (routes []Route, err error) {
	const maxRoutes = 256
	leads, all := map[*Type]bool{}, t.Reachable()
	for grew := true; grew; {
		grew = false
		for _, inner := range slices.Backward(all) {
			if !leads[inner] && slices.ContainsFunc(inner.hops(), func(hop Hop) bool { return hop.Field == field || leads[hop.To] }) {
				leads[inner], grew = true, true
			}
		}
	}
	var visit func(t *Type, prefix Route)
	visit = func(t *Type, prefix Route) {
		if slices.ContainsFunc(prefix, func(hop Hop) bool { return hop.From == t }) {
			err = errors.New("a type on the way contains itself, so there is no end to the paths")
		}
		for _, hop := range t.hops() {
			if hop.Field == field {
				routes = append(routes, prefix.Then(hop))
			}
			if len(routes) > maxRoutes {
				err = fmt.Errorf("there are more than %d paths", maxRoutes)
			}
			if err == nil && leads[hop.To] {
				visit(hop.To, prefix.Then(hop))
			}
		}
	}
	visit(t, nil)
	return routes, err
}
