package controller

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	v1 "example.com/cases/quickstart/api/v1"
	"example.com/cases/quickstart/api/v1/watches"
)

func TestOnlyTheHandWrittenPredicateLosesADeletion(t *testing.T) {
	before, now := &v1.Widget{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"example.com/cleanup"}}}, metav1.Now()
	after := before.DeepCopy()
	after.DeletionTimestamp = &now
	e := event.UpdateEvent{ObjectOld: before, ObjectNew: after}
	if byHand, generated := SpecChanged().Update(e), watches.WidgetPredicate().Update(e); byHand || !generated {
		t.Errorf("by hand it passes: %t; generated: %t", byHand, generated)
	}
}
