package object

import (
	"context"
	"slices"
	"strconv"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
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

// UpdateKind tells a resync from a write.
func UpdateKind(before, after client.Object) EventKind {
	if IsNil(before) || IsNil(after) {
		return EventUpdate
	}
	if version := after.GetResourceVersion(); version != "" && version == before.GetResourceVersion() {
		return EventResync
	}
	return EventUpdate
}

// IsDeletion reports whether an event is a step in an object's deletion: the Delete
// event, an update that changes the UID, the deletionTimestamp or the finalizers of a
// terminating object, or any other kind of event of a terminating object.
// Events with one object pass it as both before and after.
func IsDeletion(kind EventKind, before, after client.Object) bool {
	if kind == EventDelete || before.GetUID() != after.GetUID() {
		return true
	}
	deleted := after.GetDeletionTimestamp()
	if !deleted.Equal(before.GetDeletionTimestamp()) {
		return true
	}
	// Any other write to a terminating object is no news, or a controller
	// would loop on its own status updates.
	return deleted != nil && (kind != EventUpdate || !SameFinalizers(before, after))
}

// SameFinalizers reports whether two objects have the same finalizers, in the same order.
func SameFinalizers(a, b client.Object) bool {
	return slices.Equal(a.GetFinalizers(), b.GetFinalizers())
}

// Queue is a controller's work queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Log returns the logger for the runtime's own messages.
func Log(ctx context.Context) logr.Logger {
	return logf.FromContext(ctx).WithName("predicate-gen")
}

// Test is one test of only=, when= or becomes=.
type Test[T client.Object] struct {
	// InMetadata says that the test can be asked of a metadata-only object.
	InMetadata bool
	Holds      func(T) bool
}

// Tests holds if all of its tests do.
type Tests[T client.Object] []Test[T]

// Hold asks the tests. Of a metadata-only object, one outside the metadata counts as true.
func (tests Tests[T]) Hold(obj T, metadataOnly bool) bool {
	for _, test := range tests {
		if (test.InMetadata || !metadataOnly) && !test.Holds(obj) {
			return false
		}
	}
	return true
}

// Became reports whether the tests went from false to true. A test that cannot
// be asked of metadata-only objects may have.
func (tests Tests[T]) Became(before, after T, metadataOnly bool) bool {
	if len(tests) == 0 || !tests.Hold(after, metadataOnly) {
		return false
	}
	if metadataOnly && slices.ContainsFunc(tests, func(test Test[T]) bool { return !test.InMetadata }) {
		return true
	}
	return !tests.Hold(before, metadataOnly)
}

// IsOlder reports whether one resourceVersion of an object came before another. It is false if either is no number.
func IsOlder(version, other string) bool {
	a, errA := strconv.ParseUint(version, 10, 64)
	b, errB := strconv.ParseUint(other, 10, 64)
	return errA == nil && errB == nil && a < b
}
