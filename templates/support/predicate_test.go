package support_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

func TestShadowPassesWhatEitherPasses(t *testing.T) {
	var reports []string
	shadow := watches.WidgetPredicate().Shadow(predicate.And[client.Object](predicate.GenerationChangedPredicate{}, except("hidden")), func(d watches.Decision[*testapi.Widget], oldPassed bool) {
		reports = append(reports, fmt.Sprint(d.Event, " ", d.Reason, d.Paths, oldPassed))
	})
	before, raised := widget("ns/a"), widget("ns/a")
	before.Generation, raised.Generation = 1, 2
	want(t, "neither", shadow.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: copyOf(before)}), false)
	want(t, "both", shadow.Create(event.CreateEvent{Object: before}) && shadow.Generic(event.GenericEvent{Object: before}), true)
	want(t, "only ours", shadow.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: labelled(copyOf(before), "a", "b")}), true)
	want(t, "only the old", shadow.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: raised}), true)
	want(t, "a lost deletion", shadow.Delete(event.DeleteEvent{Object: widget("ns/hidden")}), true)
	want(t, "reports", strings.Join(reports, "; "), "update changed[metadata.labels] false; update unchanged[] true; delete deletion[] false")
}

func TestAPredicateOfMetadataJudgesAnyObject(t *testing.T) {
	loose := &unstructured.Unstructured{}
	loose.SetName("loose")
	for _, obj := range []client.Object{secret("ns/s"), metadataOf(secret("ns/s")), loose} {
		p, annotated := watches.PartialObjectMetadataPredicate(), copyOf(obj)
		annotated.SetAnnotations(map[string]string{"a": "b"})
		want(t, fmt.Sprintf("%T, unwatched", obj), p.Update(event.UpdateEvent{ObjectOld: obj, ObjectNew: annotated}), false)
		want(t, fmt.Sprintf("%T, watched", obj), p.Update(event.UpdateEvent{ObjectOld: obj, ObjectNew: labelled(copyOf(obj), "a", "b")}), true)
		deleted, ok := watches.PartialObjectMetadataNormalizer().Deleted(obj)
		want(t, fmt.Sprintf("%T, deleted", obj), ok && deleted.DeletionTimestamp != nil && deleted.Name == obj.GetName(), true)
	}
}

func TestAGenerationThatJumpsPasses(t *testing.T) {
	for _, test := range []struct {
		before, after int64
		passes        bool
	}{{1, 1, false}, {1, 2, false}, {1, 3, true}, {5, 2, true}, {0, 7, false}} {
		before, after := deployment("ns/d"), deployment("ns/d")
		before.Generation, after.Generation = test.before, test.after
		want(t, fmt.Sprint(test), watches.WidgetOwnsDeployment().Predicate().Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}), test.passes)
	}
}
