package e2e

import (
	"testing"

	widgetv1 "example.com/widget-operator/api/v1"
)

// An explicit false is an edit to the API server, and no change to a Go bool.
func TestAnEditThatGoCannotSeeIsObserved(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	widget := o.add(newWidget(o.namespace, "explicit")).widget
	o.flush()
	before := widget.DeepCopy()
	patch(t, widget, `{"spec":{"paused":false}}`)

	wantEqual(t, "spec", widget.Spec, before.Spec)
	wantEqual(t, "generation", widget.Generation, before.Generation+1)
	await(t, widget, func(w *widgetv1.Widget) bool { return w.Status.ObservedGeneration == before.Generation+1 })
}
