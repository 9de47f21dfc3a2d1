package apitype

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Route is a path resolved against a type. Unlike a path, it spells out each pointer and inline struct.
type Route []Hop

// Hop is one step of a route.
type Hop struct {
	Kind     plan.StepKind
	From, To *Type
	Field    *Field
	// Key is a map's key or a prefix of keys.
	Key string
	// Match selects the items of a list. MatchField is the JSON name that it tests.
	Match      *plan.Test
	MatchField string
	// Known says that the generated code around this hop has checked that it can be taken.
	Known bool

	// byKey says that Match tests the list's one listMapKey.
	byKey bool
	// written is a bracket as the user wrote it.
	written markers.Segment
}

// FieldHop returns the hop from a struct to one of its fields.
func FieldHop(from *Type, field *Field) Hop {
	return Hop{Kind: plan.StepField, From: from, To: field.Type, Field: field}
}

// EachHop returns the hop from a list or map to all its items.
func EachHop(from *Type) Hop {
	return Hop{Kind: plan.StepEach, From: from, To: from.Elem, written: markers.Segment{Kind: markers.Each}}
}

// DerefHop returns the hop from a pointer to its value.
func DerefHop(from *Type) Hop {
	return Hop{Kind: plan.StepDeref, From: from, To: from.Elem}
}

// Derefs returns the hops through all the pointers that t starts with.
func Derefs(t *Type) (route Route) {
	for ; t.Kind == Pointer && !t.ContainsItself(); t = t.Elem {
		route = append(route, DerefHop(t))
	}
	return route
}

// IsSingle reports whether the hop leads to one value at most.
func (h Hop) IsSingle() bool {
	return h.Kind == plan.StepField || h.Kind == plan.StepDeref || h.Kind == plan.StepKey
}

// Covers reports whether h leads to every value that other does.
func (h Hop) Covers(other Hop) bool {
	switch h.Kind {
	case plan.StepEach:
		return true
	case plan.StepPrefix:
		return (other.Kind == plan.StepKey || other.Kind == plan.StepPrefix) && strings.HasPrefix(other.Key, h.Key)
	default:
		return h.Kind == other.Kind && h.Field == other.Field && h.Key == other.Key && h.MatchField == other.MatchField
	}
}

// Overlaps reports whether h and other can lead to the same value.
func (h Hop) Overlaps(other Hop) bool {
	return h.Covers(other) || other.Covers(h) || h.Match != nil && other.Match != nil && h.MatchField != other.MatchField
}

// Then returns a new route that goes on with more hops.
func (r Route) Then(hops ...Hop) Route {
	return slices.Concat(r, hops)
}

// End returns the type that a route, which must have a hop, leads to.
func (r Route) End() *Type {
	return r[len(r)-1].To
}

// Dereferenced returns the route to the value behind any pointers at its end.
func (r Route) Dereferenced() Route {
	return r.Then(Derefs(r.End())...)
}

// Innermost returns the route to the values behind any pointers, lists and maps at its end.
func (r Route) Innermost() Route {
	r = r.Dereferenced()
	for t := r.End(); (t.Kind == List || t.Kind == Map) && !t.ContainsItself(); t = r.End() {
		r = r.Then(EachHop(t)).Dereferenced()
	}
	return r
}

// LastField returns the last field on the route, or nil.
func (r Route) LastField() *Field {
	for _, hop := range slices.Backward(r) {
		if hop.Field != nil {
			return hop.Field
		}
	}
	return nil
}

// Cut splits the route before the first hop that stop accepts.
func (r Route) Cut(stop func(Hop) bool) (before, after Route) {
	if at := slices.IndexFunc(r, stop); at >= 0 {
		return r[:at:at], r[at:]
	}
	return r, nil
}

// CutAtField splits the route before its first hop to a field.
func (r Route) CutAtField(field *Field) (before, after Route) {
	return r.Cut(func(hop Hop) bool { return hop.Field == field })
}

// IsSingle reports whether the route leads to one value at most.
func (r Route) IsSingle() bool {
	return !slices.ContainsFunc(r, func(hop Hop) bool { return !hop.IsSingle() })
}

// IsUnique is IsSingle for a valid object, in which no two items of a list share their listMapKey.
func (r Route) IsUnique() bool {
	return !slices.ContainsFunc(r, func(hop Hop) bool { return !hop.IsSingle() && !hop.byKey })
}

// CanBeAbsent reports whether the route may lead to no value, given what the code around it has checked.
func (r Route) CanBeAbsent() bool {
	return slices.ContainsFunc(r, func(hop Hop) bool { return hop.Kind != plan.StepField && !hop.Known })
}

// Covers reports whether all that other leads to is, or is inside, what r leads to.
func (r Route) Covers(other Route) bool {
	return len(r) <= len(other) && slices.EqualFunc(r, other[:len(r)], Hop.Covers)
}

// Overlaps reports whether r and other can share a value or a part of one.
func (r Route) Overlaps(other Route) bool {
	shared := min(len(r), len(other))
	return slices.EqualFunc(r[:shared], other[:shared], Hop.Overlaps)
}

// Same reports whether two routes lead to the same values.
func (r Route) Same(other Route) bool {
	return r.Covers(other) && other.Covers(r)
}

// InMetadata reports whether a route from an object leads into its metadata.
func (r Route) InMetadata() bool {
	return strings.HasPrefix(r.String(), "metadata.")
}

// MeetsBulk reports whether a route from an object leads into or above what a cache
// plan drops from metadata: managedFields, and kubectl's last applied configuration.
func (r Route) MeetsBulk() bool {
	const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	switch path := r.String(); {
	case !strings.HasPrefix(path, "metadata.annotations"):
		return path == "metadata" || strings.HasPrefix(path, "metadata.managedFields")
	case r[len(r)-1].Kind == plan.StepKey:
		return r[len(r)-1].Key == lastApplied
	default:
		return strings.HasPrefix(lastApplied, r[len(r)-1].Key)
	}
}

// String returns the route as a path.
func (r Route) String() string {
	var path markers.Path
	for i, hop := range r {
		switch {
		case hop.Field != nil && (!hop.Field.Inline || i == len(r)-1):
			path = append(path, markers.Segment{Name: hop.Field.JSONName})
		case hop.Field == nil && hop.Kind != plan.StepDeref && hop.Kind != plan.StepKeys:
			path = append(path, hop.written)
		}
	}
	if len(path) == 0 {
		return ""
	}
	return path.String()
}

// ID identifies the route among those that start at the same type.
func (r Route) ID() string {
	var id strings.Builder
	for _, hop := range r {
		fmt.Fprintf(&id, "%d %p %q %q %t/", hop.Kind, hop.Field, hop.Key, hop.MatchField, hop.Known)
	}
	return id.String()
}

// Steps returns the route as code walks it. It names each embedded struct: a
// promoted name would come to mean another field if the outer struct gained one.
func (r Route) Steps() (steps []plan.Step) {
	for i, hop := range r {
		step := plan.Step{Kind: hop.Kind, Name: hop.Key, Match: hop.Match, Known: hop.Known}
		if hop.Field != nil {
			step.Name = hop.Field.Var.Name()
		} else if field := r[:i].LastField(); field != nil && !hop.IsSingle() {
			step.Var = flect.Singularize(field.JSONName)
		}
		steps = append(steps, step)
	}
	return steps
}
