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

// Members returns the JSON fields of a struct or a message, in source order. As
// in encoding/json, a field hides deeper ones of the same name.
func (t *Type) Members() (members []Member) {
	if t.Kind != Struct || t.Sealed {
		return t.messageMembers
	}
	depths := map[string]int{}
	var all []Member
	var memberDepths []int
	var visit func(t *Type, prefix Route, inside []*Type)
	visit = func(t *Type, prefix Route, inside []*Type) {
		for _, field := range t.Fields {
			route := prefix.Then(FieldHop(t, field))
			if !field.Inline {
				if depth, ok := depths[field.JSONName]; !ok || len(inside) < depth {
					depths[field.JSONName] = len(inside)
				}
				all, memberDepths = append(all, Member{field.JSONName, route}), append(memberDepths, len(inside))
			} else if route = route.Dereferenced(); !slices.Contains(inside, route.End()) {
				visit(route.End(), route, append(slices.Clip(inside), route.End()))
			}
		}
	}
	visit(t, nil, []*Type{t})
	for i, member := range all {
		if memberDepths[i] == depths[member.Name] {
			members = append(members, member)
		}
	}
	return members
}

// Member returns the route to a JSON field of a struct, or nil.
func (t *Type) Member(name string) Route {
	for _, member := range t.Members() {
		if member.Name == name {
			return member.Route
		}
	}
	return nil
}

// Reachable returns t and every type inside it, each once.
func (t *Type) Reachable() []*Type {
	all, seen := []*Type{t}, map[*Type]bool{t: true}
	for i := 0; i < len(all); i++ {
		for _, hop := range all[i].hops() {
			if !seen[hop.To] {
				all, seen[hop.To] = append(all, hop.To), true
			}
		}
	}
	return all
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
func (t *Type) hops() (hops []Hop) {
	switch t.Kind {
	case Pointer:
		return []Hop{DerefHop(t)}
	case List, Map:
		return []Hop{EachHop(t)}
	default:
		for _, field := range t.Fields {
			hops = append(hops, FieldHop(t, field))
		}
		return hops
	}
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
