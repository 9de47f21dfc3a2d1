package filter_test

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/event"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

// WidgetPredicate is what +kube:predicate generates.
func ExamplePredicate() {
	before, after := Widget("ns/a"), Widget("ns/a")
	update := event.UpdateEvent{ObjectOld: before, ObjectNew: after}
	fmt.Println(watches.WidgetPredicate().Update(update))

	after.Spec.Size = 3
	fmt.Println(watches.WidgetPredicate().Update(update), watches.WidgetPredicate().Changes(before, after))
	// Output:
	// false
	// true [spec.size]
}
