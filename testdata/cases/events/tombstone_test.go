//go:build !oldruntime && !midruntime

package events_test

import (
	"testing"

	toolscache "k8s.io/client-go/tools/cache"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

func TestATypedTombstoneIsUnwrapped(t *testing.T) {
	tombstone := toolscache.DeletedObject[*events.Task]{OptionalObj: &events.Task{ObjectMeta: named("ns", "a")}}
	for _, obj := range []any{tombstone, &tombstone} {
		deleted, ok := watches.TaskNormalizer().Deleted(obj)
		expectEqual(t, "unwrapped and stamped", ok && deleted.Name == "a" && deleted.DeletionTimestamp != nil, true)
	}
	_, ok := watches.TaskNormalizer().Deleted(toolscache.DeletedObject[*events.Task]{})
	expectEqual(t, "one that holds no object", ok, false)
}
