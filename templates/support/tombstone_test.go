//go:build !oldruntime

package support_test

import (
	"testing"

	toolscache "k8s.io/client-go/tools/cache"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

func TestATypedTombstoneIsUnwrapped(t *testing.T) {
	tombstone := toolscache.DeletedObject[*testapi.Widget]{OptionalObj: widget("ns/a")}
	for _, obj := range []any{tombstone, &tombstone} {
		deleted, ok := watches.WidgetNormalizer().Deleted(obj)
		want(t, "unwrapped and stamped", ok && deleted.Name == "a" && deleted.DeletionTimestamp != nil, true)
	}
	_, ok := watches.WidgetNormalizer().Deleted(toolscache.DeletedObject[*testapi.Widget]{})
	want(t, "one that holds no object", ok, false)
}
