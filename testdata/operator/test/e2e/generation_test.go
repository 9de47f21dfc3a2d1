package e2e

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/event"

	gadgetwatches "example.com/widget-operator/test/e2e/api/v1/watches"
)

// TestARespelledQuantityRaisesTheGeneration shows why docs/changes.md advises watching metadata.generation.
func TestARespelledQuantityRaisesTheGeneration(t *testing.T) {
	t.Parallel()
	gadget := create(t, newGadget(kube.Namespace(t), "respelled"))
	patch(t, gadget, `{"size":"4000m"}`)
	before := gadget.DeepCopy()
	patch(t, gadget, `{"size":"4"}`)

	wantEqual(t, "generation", gadget.Generation, before.Generation+1)
	wantEqual(t, "passes", gadgetwatches.GadgetPredicate().Update(event.UpdateEvent{ObjectOld: before, ObjectNew: gadget}), false)
}
