package filter

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Gate is the predicate of one watch, with what a controller needs to know of it.
type Gate struct {
	predicate.Predicate
	// Judge is Update with its reason, which is empty if that is not known.
	Judge func(event.UpdateEvent) (bool, Reason)
	// Paths lists the watched paths that an update changed.
	Paths func(before, after client.Object) []string
	// Matches is Predicate.Matches. It is nil if the predicate has no only= and no when=.
	Matches func(client.Object) bool
	// Marker is the marker that says which updates pass, or "".
	Marker string
	// IsFiltered says that a generated predicate has a Filter.
	IsFiltered bool

	// count holds the function that a generated predicate tells each reason. Counted fills it.
	count *func(Reason)
}

// PlainGate makes any predicate a Gate. paths lists what an update changed.
func PlainGate(p predicate.Predicate, paths func(before, after client.Object) []string) Gate {
	return Gate{Predicate: p, Paths: paths, Judge: func(e event.UpdateEvent) (bool, Reason) { return p.Update(e), "" }}
}

// GateOf returns p as a Gate.
func GateOf[T client.Object](p Predicate[T]) Gate {
	p.count = new(func(Reason))
	gate := Gate{Predicate: p, count: p.count, Judge: p.judgeUpdate, IsFiltered: p.filter != nil, Paths: func(before, after client.Object) []string {
		if a, b, metadataOnly, ok := p.typedPair(before, after); ok {
			return p.pathsOf(a, b, metadataOnly)
		}
		return nil
	}}
	if p.rules == nil {
		return gate
	}
	if gate.Marker = p.rules.Marker; len(p.rules.Only)+len(p.rules.When)+len(p.where) > 0 {
		gate.Matches = func(obj client.Object) bool {
			typed, _, ok := object.As[T](p.rules.Kind, obj)
			return !ok || p.Matches(typed)
		}
	}
	return gate
}

// PassingMetadata returns the Gate of a watch on whole objects that may get only their
// metadata. Such an update passes, unless the metadata fails only= or when=.
func PassingMetadata(gate Gate) Gate {
	judge := gate.Judge
	gate.Judge = func(e event.UpdateEvent) (bool, Reason) {
		passed, reason := judge(e)
		if _, isMetadata := e.ObjectNew.(*metav1.PartialObjectMetadata); isMetadata && (reason == ReasonUnchanged || reason == ReasonSkipped) {
			return true, ReasonUnknownObject
		}
		return passed, reason
	}
	gate.Predicate = predicate.Funcs{CreateFunc: gate.Create, DeleteFunc: gate.Delete, GenericFunc: gate.Generic, UpdateFunc: func(e event.UpdateEvent) bool {
		passed, _ := gate.Judge(e)
		return passed
	}}
	return gate
}

// Replace returns the Gate of a predicate that takes the place of p.
func Replace[T client.Object](p Predicate[T], replacement predicate.Predicate) Gate {
	// A type that only embeds one of ours may have methods of its own, so it counts as any other.
	switch other := replacement.(type) {
	case nil:
		return GateOf(p)
	case Predicate[T]:
		return GateOf(other)
	case *Predicate[T]:
		return GateOf(*other)
	case shadow[T]:
		gate := GateOf(other.Predicate)
		other.count = gate.count
		gate.Predicate, gate.Judge, gate.Matches = other, other.judgeUpdate, nil
		return gate
	default:
		return PlainGate(replacement, GateOf(p).Paths)
	}
}

// Counted has count told the reason of each decision. A plain predicate's are ReasonSeen and ReasonNotSelected.
func (g *Gate) Counted(count func(Reason)) {
	if g.count != nil {
		*g.count = count
		return
	}
	g.Predicate = Counting(predicate.And(g.Predicate, telling(count, ReasonSeen, true)), count)
	g.Judge = PlainGate(g.Predicate, nil).Judge
}

// Counting returns p, and counts each event that it drops as ReasonNotSelected. It returns nil for nil.
func Counting(p predicate.Predicate, count func(Reason)) predicate.Predicate {
	if p == nil {
		return nil
	}
	return predicate.Or(p, telling(count, ReasonNotSelected, false))
}

func telling(count func(Reason), reason Reason, passes bool) predicate.Predicate {
	return predicate.NewPredicateFuncs(func(client.Object) bool {
		count(reason)
		return passes
	})
}

// LifecyclePaths lists what an update changed of the UID, the deletion timestamp, the finalizers and the owners.
func LifecyclePaths(before, after client.Object) []string {
	return checkLifecycle(before, after, Changes{collect: true}).paths
}

// Narrowed returns a copy of p that also asks filter, about every event.
func Narrowed[T client.Object](p Predicate[T], filter predicate.Predicate) Predicate[T] {
	p.filter = Both(p.filter, filter)
	return p
}

// Relinking returns a copy of p with another Rules.Relinked.
func Relinking[T client.Object](p Predicate[T], relinked func(a, b client.Object) bool) Predicate[T] {
	rules := *p.rules
	p.rules, rules.Relinked = &rules, relinked
	return p
}

// Both is predicate.And for two that may be nil.
func Both(a, b predicate.Predicate) predicate.Predicate {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return predicate.And(a, b)
}
