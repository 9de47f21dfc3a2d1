package ref_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/watch"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

func TestToTargetsWakesTheOldAndTheNewTarget(t *testing.T) {
	server := NewAPIServer(t, Naming("ns/a", "first"))
	queue := StartSynced(t, watches.WidgetRefsSecret().ToTargets().Source(server.StartCache(t)))
	queue.Await(t, "the first list", "ns/first")
	server.Send(watch.Modified, Naming("ns/a", "second"))
	queue.Await(t, "an edit", "ns/first ns/second")
}
