package filter

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Decision is what a predicate made of one event.
type Decision[T client.Object] struct {
	Event object.EventKind
	// Old is set for an update, a resync and a delete; New for all but a
	// delete. Both belong to the cache and must not be changed. They are nil
	// for an object of another type.
	Old, New T
	Passed   bool
	Reason   Reason
	// Paths lists what an update changed, sorted: the watched paths, and the
	// UID, deletion timestamp, finalizers and owners. It never holds a value.
	Paths []string
}

// Reason names the rule that decided an event. The set is small and fixed, so
// a reason can be the value of a metric's label.
type Reason string

// The reasons, in the order in which their rules apply.
const (
	// ReasonUnknownObject passes an object that is nil, of another kind, or does not decode.
	ReasonUnknownObject Reason = "unknown-object"
	// ReasonNotSelected drops an object that fails only=.
	ReasonNotSelected Reason = "not-selected"
	// ReasonDeleteDropped drops a Delete event under dropDeletes=true.
	ReasonDeleteDropped Reason = "delete-dropped"
	// ReasonDeletion passes a step in an object's deletion.
	ReasonDeletion Reason = "deletion"
	// ReasonFilterFlipped passes an update that flips only= or when=.
	ReasonFilterFlipped Reason = "filter-flipped"
	// ReasonSkipped drops an event whose kind is in skip=.
	ReasonSkipped Reason = "skipped"
	// ReasonPaused drops an object that fails when=.
	ReasonPaused Reason = "paused"
	// ReasonSeen passes a create, a generic event or a resync.
	ReasonSeen Reason = "seen"
	// ReasonNotBecome drops one of those while becomes= does not hold.
	ReasonNotBecome Reason = "not-become"
	// ReasonLifecycleChanged passes a change of finalizers or owners.
	ReasonLifecycleChanged Reason = "lifecycle-changed"
	// ReasonChanged passes a change to a watched field.
	ReasonChanged Reason = "changed"
	// ReasonBecame passes the update that makes becomes= hold.
	ReasonBecame Reason = "became"
	// ReasonUnchanged drops any other update.
	ReasonUnchanged Reason = "unchanged"
)

// decide applies the decision table: the first rule that fits wins. Events
// with one object pass it as both before and after.
func (p Predicate[T]) decide(kind object.EventKind, before, after T, metadataOnly bool) (bool, Reason) {
	rules := p.rules
	if kind == object.EventDelete && rules.DropDeletes && object.IsNil(before) {
		return false, ReasonDeleteDropped
	}
	if object.IsNil(before) || object.IsNil(after) {
		return true, ReasonUnknownObject
	}

	selected, active := p.selects(after, metadataOnly), rules.When.Hold(after, metadataOnly)
	wasSelected, wasActive := selected, active
	if kind == object.EventUpdate || kind == object.EventResync {
		wasSelected, wasActive = p.selects(before, metadataOnly), rules.When.Hold(before, metadataOnly)
	}

	relinked := kind == object.EventUpdate && rules.Relinked != nil && rules.Relinked(before, after)
	switch {
	case relinked && !rules.PassDeletion(kind, before, after):
		return true, ReasonLifecycleChanged
	case !relinked && !wasSelected && !selected:
		return false, ReasonNotSelected
	case kind == object.EventDelete && rules.DropDeletes:
		return false, ReasonDeleteDropped
	case rules.PassDeletion(kind, before, after):
		return true, ReasonDeletion
	case wasSelected != selected || wasActive != active:
		return true, ReasonFilterFlipped
	case slices.Contains(rules.Skip, kind) || kind == object.EventResync && slices.Contains(rules.Skip, object.EventUpdate):
		return false, ReasonSkipped
	case !active && after.GetDeletionTimestamp() == nil:
		return false, ReasonPaused
	case kind != object.EventUpdate && rules.Fields == nil && !rules.Becomes.Hold(after, metadataOnly):
		return false, ReasonNotBecome
	case kind != object.EventUpdate:
		return true, ReasonSeen
	case rules.lifecycleChanged(before, after):
		return true, ReasonLifecycleChanged
	case rules.changed(before, after, metadataOnly):
		return true, ReasonChanged
	case rules.Becomes.Became(before, after, metadataOnly):
		return true, ReasonBecame
	default:
		return false, ReasonUnchanged
	}
}
