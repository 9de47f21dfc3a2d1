package support

//support:needs kind

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// EventKind says what a watch reported about an object.
type EventKind string

// The kinds of event.
const (
	// EventCreate is a new object, or one that the watch found when it started.
	EventCreate EventKind = "create"
	// EventUpdate is a write to an object.
	EventUpdate EventKind = "update"
	// EventResync is an update that repeats an object without a write.
	EventResync EventKind = "resync"
	// EventDelete is an object that left the watch.
	EventDelete EventKind = "delete"
	// EventGeneric comes from outside the cluster.
	EventGeneric EventKind = "generic"
)

// updateKind tells a resync from a write.
func updateKind(before, after client.Object) EventKind {
	if isNilObject(before) || isNilObject(after) {
		return EventUpdate
	}
	if version := after.GetResourceVersion(); version != "" && version == before.GetResourceVersion() {
		return EventResync
	}
	return EventUpdate
}

// isDeletion reports whether an event is a step in an object's deletion.
// Events with one object pass it as both before and after.
func isDeletion(kind EventKind, before, after client.Object) bool {
	if kind == EventDelete || before.GetUID() != after.GetUID() {
		return true
	}
	deleted := after.GetDeletionTimestamp()
	if !deleted.Equal(before.GetDeletionTimestamp()) {
		return true
	}
	// Any other write to a terminating object is no news, or a controller
	// would loop on its own status updates.
	return deleted != nil && (kind != EventUpdate || !sameFinalizers(before, after))
}

func sameFinalizers(a, b client.Object) bool {
	return slices.Equal(a.GetFinalizers(), b.GetFinalizers())
}
