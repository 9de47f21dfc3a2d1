package filter_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

func TestShadowPassesWhatEitherPasses(t *testing.T) {
	var reports []string
	shadow := watches.WidgetPredicate().Shadow(predicate.And[client.Object](predicate.GenerationChangedPredicate{}, Except("hidden")), func(d watches.Decision[*testapi.Widget], oldPassed bool) {
		reports = append(reports, fmt.Sprint(d.Event, " ", d.Reason, d.Paths, oldPassed))
	})
	before, raised := Widget("ns/a"), Widget("ns/a")
	before.Generation, raised.Generation = 1, 2
	Want(t, "neither", shadow.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: CopyOf(before)}), false)
	Want(t, "both", shadow.Create(event.CreateEvent{Object: before}) && shadow.Generic(event.GenericEvent{Object: before}), true)
	Want(t, "only ours", shadow.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: Labelled(CopyOf(before), "a", "b")}), true)
	Want(t, "only the old", shadow.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: raised}), true)
	Want(t, "a lost deletion", shadow.Delete(event.DeleteEvent{Object: Widget("ns/hidden")}), true)
	Want(t, "reports", strings.Join(reports, "; "), "update changed[metadata.labels] false; update unchanged[] true; delete deletion[] false")
}

func TestAPredicateOfMetadataJudgesAnyObject(t *testing.T) {
	loose := &unstructured.Unstructured{}
	loose.SetName("loose")
	for _, obj := range []client.Object{Secret("ns/s"), MetadataOf(Secret("ns/s")), loose} {
		p, annotated := watches.PartialObjectMetadataPredicate(), CopyOf(obj)
		annotated.SetAnnotations(map[string]string{"a": "b"})
		Want(t, fmt.Sprintf("%T, unwatched", obj), p.Update(event.UpdateEvent{ObjectOld: obj, ObjectNew: annotated}), false)
		Want(t, fmt.Sprintf("%T, watched", obj), p.Update(event.UpdateEvent{ObjectOld: obj, ObjectNew: Labelled(CopyOf(obj), "a", "b")}), true)
		deleted, ok := watches.PartialObjectMetadataNormalizer().Deleted(obj)
		Want(t, fmt.Sprintf("%T, deleted", obj), ok && deleted.DeletionTimestamp != nil && deleted.Name == obj.GetName(), true)
	}
}

func TestAGenerationThatJumpsPasses(t *testing.T) {
	for _, test := range []struct {
		before, after int64
		passes        bool
	}{{1, 1, false}, {1, 2, false}, {1, 3, true}, {5, 2, true}, {0, 7, false}} {
		before, after := Deployment("ns/d"), Deployment("ns/d")
		before.Generation, after.Generation = test.before, test.after
		Want(t, fmt.Sprint(test), watches.WidgetOwnsDeployment().Predicate().Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}), test.passes)
	}
}
