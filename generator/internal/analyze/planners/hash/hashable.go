package hash

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// This file reports what would break a promise of the hash: that it is equal
// exactly when the comparison is, and that it depends on JSON names and values only.

// refuse reports a value that cannot be hashed. The error is at the marker, since the type may not be the user's.
func (h *hashPlanner) refuse(at apitype.Route, why string) {
	if !h.Log.Lacks("ignore") {
		h.Log.Errorf(h.list.At, "cannot hash %s: %s; name it in ignore, or leave it out of fields", at, why)
	}
}

// checkHashable looks at t itself, and not at the types inside it.
func (h *hashPlanner) checkHashable(t *apitype.Type, s selection) bool {
	var why string
	switch {
	case t.IsUnresolved():
		h.Log.Unresolved(s.at.LastField())
		return false
	case t.Kind == apitype.Unsupported:
		why = "has no JSON form"
	case t.IsMessage():
		why = "is a protobuf message, which has no stable encoding"
	case t.MarshalsItself(): // It is hashed as its JSON.
	case t.Kind == apitype.Leaf && t.Whole == plan.ByReflection:
		why = "is compared with reflect.DeepEqual, which sees more than JSON names and values"
	case t.Sealed, t.Kind == apitype.Leaf && marshalsNumber(t):
		why = "has a JSON form of its own, and no MarshalJSON or MarshalText that writes it"
	case t.Kind == apitype.Map && !t.Key.IsString() && t.Key.Scalar != plan.Int && t.Key.Scalar != plan.Uint:
		why = "has keys that are neither strings nor plain integers"
	case t.Kind == apitype.Pointer && t.Elem.Kind == apitype.Pointer:
		why = "is a pointer to a pointer, and JSON has only one null for the two"
	}
	if why != "" {
		h.refuse(s.at, "its type "+t.String()+" "+why)
	}
	return why == ""
}

// marshalsNumber reports a number or a boolean that has a JSON form of its own, such as an enum with names.
func marshalsNumber(t *apitype.Type) bool {
	_, isBasic := t.Go.Underlying().(*types.Basic)
	return isBasic && t.Scalar == plan.NotScalar
}

// checkHashableField looks at one hop from a struct to a member of it. s is the selection after the hop.
func (h *hashPlanner) checkHashableField(hop apitype.Hop, s selection) bool {
	field := hop.Field
	if field == nil {
		return true
	}
	_, isStruct := apitype.Route{hop}.Dereferenced().End().Go.Underlying().(*types.Struct)
	switch custom := apitype.MarkerOn[markers.Compare](field); {
	case custom != nil && s.whole:
		h.refuse(s.at, fmt.Sprintf("it is compared by %s, at %s, and a hash cannot know which values that function finds equal", custom.Args, h.Log.Place(custom.Pos)))
	case field.Inline && field.Type.Kind == apitype.Pointer, !field.Inline && isStruct && field.Var.Embedded() && field.JSONName == field.Var.Name():
		h.Log.Errorf(h.list.At, "cannot hash %s: the embedded %s, at %s, has no JSON name to be hashed under; give it one, mark it +kube:ignore, or list its sibling fields in fields",
			cmp.Or(s.at[:len(s.at)-1].String(), h.list.Kind.Name), field.Type, h.Log.Place(field.Var.Pos()))
	default:
		return true
	}
	return false
}

// checkSelector reports a selector whose value has several spellings, since the value is part of
// the hash. It also reports one on an array, for which there would be no telling what unset means.
func (h *hashPlanner) checkSelector(hop apitype.Hop, items selection) {
	var why string
	switch scalar := hop.Match.Scalar; {
	case !scalar.IsString() && !scalar.IsBool() && scalar != plan.Int && scalar != plan.Uint:
		why = "only by a string, an integer or a boolean; select by another field, or write [*]"
	case hop.From.IsArray():
		why = "from slices, and this is an array; write [*]"
	default:
		return
	}
	h.Log.Errorf(h.list.At, "cannot hash with the selector in %s: a hash selects %s", items.at, why)
}

// checkException reports an ignore= or unordered= path that goes into some items of a list, unless
// equal items are sure to be treated alike. If a equals b and b equals c, a hash must find a equal to c.
func (h *hashPlanner) checkException(exception apitype.Hop, special selection, earlier []plan.HashRule) bool {
	tested := special
	item := apitype.Derefs(exception.To)
	for _, hop := range item.Then(apitype.Route{exception}.Dereferenced().End().Member(exception.MatchField)...) {
		tested = tested.enter(hop)
	}
	if tested.whole && special.whole && special.paths == nil && !slices.ContainsFunc(earlier, func(other plan.HashRule) bool { return other.Where != exception.MatchField }) {
		return true
	}
	h.Log.Errorf(h.list.At, "cannot hash with an ignore or unordered path that goes into %s: that needs the items to be hashed whole, %s included, and all such paths to select by %[2]s; write [*] in place of the selector",
		special.at, exception.MatchField)
	return false
}

// checkJointPaths reports paths into one unordered list that pick overlapping items or keys in different ways.
// A comparison then applies each path to the items of all, which is too loose a rule to be part of a stored format.
func (h *hashPlanner) checkJointPaths(compared []apitype.Route) {
	for _, set := range h.list.JointSets(compared) {
		if one, other := findUnlikeOverlap(set); one != nil {
			h.Log.Errorf(h.list.At, "cannot hash both %s and %s, which overlap in an unordered list; write the same selector or key in both", one, other)
		}
	}
}

// findUnlikeOverlap returns the starts of two routes that overlap without being the same, or nil.
func findUnlikeOverlap(set []apitype.Route) (one, other apitype.Route) {
	var starts apitype.RouteSet
	for _, route := range set {
		for i := range route {
			start := route[:i+1]
			if _, isNew := starts.Add(start); !isNew {
				continue
			}
			for _, number := range starts.Overlapping(start) {
				if earlier := starts.Routes[number]; len(earlier) == len(start) && !earlier.Same(start) {
					return earlier, start
				}
			}
		}
	}
	return nil, nil
}
