package apitype

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Resolve follows a path, which must have a segment, from t.
func (t *Type) Resolve(path markers.Path) (Route, *markers.Error) {
	var route Route
	for i, segment := range path {
		at, where := t, "the object"
		if i > 0 {
			route = route.Dereferenced()
			at, where = route.End(), path[:i].String()
		}
		var hops Route
		var err error
		switch {
		case at.Kind == Struct && !at.Sealed, at.messageMembers != nil:
			hops, err = resolveInStruct(at, where, path[i:])
		case at.Kind == Map:
			hops, err = resolveInMap(at, where, segment)
		case at.Kind == List:
			hops, err = resolveInList(at, route.LastField(), where, segment)
		default:
			err = fmt.Errorf("%s has type %s, which is compared as a whole; end the path there", where, at)
		}
		if err != nil {
			return nil, &markers.Error{Offset: segment.Offset, Message: err.Error()}
		}
		route = route.Then(hops...)
	}
	return route, nil
}

func resolveInStruct(t *Type, where string, rest markers.Path) (Route, error) {
	name := rest[0].Name
	if rest[0].Kind == markers.Key {
		name = rest[0].Value
	} else if rest[0].Kind != markers.Field {
		return nil, fmt.Errorf("%s is a struct, not a list or a map; write %[1]s for all of it, or %[1]s.FIELD", where)
	}
	if route := t.Member(name); route != nil {
		return route, nil
	}
	if slices.Contains(t.memberTable().ambiguous, name) {
		return nil, fmt.Errorf("%s has two fields named %q at the same depth, so encoding/json reads neither; rename one, or declare the field in the outer struct", where, name)
	}
	if closest := closestMember(t, name); closest != nil {
		return nil, fmt.Errorf("%s has no field %q; did you mean %q?", where, name, respell(closest, rest[1:]))
	}
	if t.HasOneof {
		return nil, fmt.Errorf("%s has no field %q outside a oneof, which a path cannot enter; end the path there, or %s", where, name, markers.Suggest(name, memberNames(t)))
	}
	if t.IsMeta("ObjectMeta") && (name == "controller" || strings.HasPrefix(name, "owner")) {
		return nil, fmt.Errorf("%s has no field %q; %s", where, name, ToOwns)
	}
	return nil, fmt.Errorf("%s has no field %q; %s", where, name, markers.Suggest(name, memberNames(t)))
}

func memberNames(t *Type) (names []string) {
	for _, member := range t.Members() {
		names = append(names, member.Name)
	}
	return names
}

// closestMember returns the member that name misspells, or whose Go name it is.
func closestMember(t *Type, name string) Route {
	for _, member := range t.Members() {
		if member.Route.LastField().Var.Name() == name {
			return member.Route
		}
	}
	closest, _ := markers.Closest(name, memberNames(t))
	return t.Member(closest)
}

// respell corrects as much of the rest of a path as it can, so that one message corrects Spec.Replicas.
func respell(route Route, rest markers.Path) string {
	for len(rest) > 0 && rest[0].Kind == markers.Field {
		inner := route.Dereferenced()
		next := closestMember(inner.End(), rest[0].Name)
		if next == nil {
			break
		}
		route, rest = inner.Then(next...), rest[1:]
	}
	text := route.String()
	for _, segment := range rest {
		text += segment.String()
	}
	return text
}

// Written returns the bracket that a hop into a list or a map comes from.
func (h Hop) Written() markers.Segment {
	return h.written
}

func resolveInMap(t *Type, where string, segment markers.Segment) (Route, error) {
	hop := Hop{Kind: plan.StepKey, From: t, To: t.Elem, Key: segment.Value, written: segment}
	switch {
	case segment.Kind == markers.Each, segment.Kind == markers.KeyPrefix && segment.Value == "":
		return Route{EachHop(t)}, nil
	case !t.Key.IsString():
		return nil, fmt.Errorf("the keys of %s are not strings; write %[1]s or %[1]s[*]", where)
	case segment.Kind == markers.KeyPrefix:
		hop.Kind = plan.StepPrefix
	case segment.Kind == markers.Selector:
		return nil, fmt.Errorf(`%s is a map, and a selector is for lists; write %[1]s["KEY"] or %[1]s[*]`, where)
	case segment.Kind != markers.Key:
		return nil, fmt.Errorf("%s is a map, whose keys are quoted; write %[1]s[%q]", where, segment.Name+segment.Value)
	}
	return Route{hop}, nil
}

// ListKeys returns the listMapKeys of a list that field holds.
func ListKeys(list *Type, field *Field) []string {
	return TagValues(slices.Concat(field.Tags, list.Tags), "listMapKey")
}

func resolveInList(t *Type, field *Field, where string, segment markers.Segment) (Route, error) {
	toItem := Derefs(t.Elem)
	item := Route{EachHop(t)}.Then(toItem...).End()
	name, keys := segment.Name, ListKeys(t, field)
	_, notNumber := strconv.Atoi(segment.Value)
	switch {
	case segment.Kind == markers.Each:
		return Route{EachHop(t)}, nil
	case segment.Kind == markers.Field:
		return nil, fmt.Errorf("%s is a list; write %[1]s[*]%s", where, segment)
	case segment.Kind == markers.KeyPrefix, item.Members() == nil:
		return nil, fmt.Errorf("%s is a list of %s, which this cannot select from; write %[1]s[*]", where, item)
	case segment.Kind == markers.Selector:
	case segment.Kind == markers.ShortSelector && notNumber == nil && (len(keys) != 1 || isStringMember(item, keys[0])):
		return nil, fmt.Errorf("a path cannot select by position; write %s[*] or %[1]s[FIELD=VALUE]", where)
	case len(keys) == 1:
		name = keys[0]
	default:
		likely := slices.DeleteFunc(append(keys, "type", "name"), func(key string) bool { return item.Member(key) == nil })
		return nil, fmt.Errorf("%s does not declare exactly one +listMapKey, so name the field: %[1]s%s", where,
			markers.Segment{Kind: markers.Selector, Name: append(likely, "FIELD")[0], Value: segment.Value, Constant: segment.Constant})
	}

	member := item.Member(name)
	if member == nil {
		return nil, fmt.Errorf("the items of %s have no field %q; %s", where, name, markers.Suggest(name, memberNames(item)))
	}
	route := toItem.Then(member...).Dereferenced()
	value, err := route.Literal(segment.Value)
	if err != nil {
		return nil, fmt.Errorf("%s[*].%s %w", where, name, err)
	}
	match := &plan.Test{Text: strings.Trim(segment.String(), "[]"), Steps: route.Steps(), Check: plan.CheckEquals, Scalar: route.End().Scalar, Values: []string{value}}
	return Route{{Kind: plan.StepSelect, From: t, To: t.Elem, Key: value, Match: match, MatchField: name, byKey: slices.Equal(keys, []string{name}), written: segment}}, nil
}

func isStringMember(t *Type, name string) bool {
	member := t.Member(name)
	return member != nil && member.Dereferenced().End().IsString()
}

// ToOwns is the advice for whoever indexes owners by hand.
const ToOwns = "to list an owner's children, put +kube:owns on the owner's type, and call its List"
