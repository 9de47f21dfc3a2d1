package normalize_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/normalize"
	"github.com/predicategen/predicate-gen/runtime/object"
)

var pods normalize.Normalizer[*corev1.Pod]

func ExampleNormalizer_Deleted() {
	cached := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web", Generation: 1}}
	pod, _ := pods.Deleted(toolscache.DeletedFinalStateUnknown{Obj: cached})
	fmt.Println(pod.Name, pod.DeletionTimestamp != nil, pod.Generation)
	fmt.Println("the cache's object is untouched:", cached.DeletionTimestamp == nil)
	// Output:
	// web true 2
	// the cache's object is untouched: true
}

func TestDeletedRefusesWhatIsNoPod(t *testing.T) {
	for _, obj := range []any{nil, "text", (*corev1.Pod)(nil), &corev1.Node{}, toolscache.DeletedFinalStateUnknown{}, (*toolscache.DeletedFinalStateUnknown)(nil)} {
		if _, ok := pods.Deleted(obj); ok {
			t.Errorf("accepted %#v", obj)
		}
	}
}

func TestAReplacementIsADeleteAndACreate(t *testing.T) {
	before, after := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "old"}}, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "new"}}
	update := event.UpdateEvent{ObjectOld: before, ObjectNew: after}
	var seen []string
	note := func(kind string, obj any) bool {
		seen = append(seen, fmt.Sprintf("%s %s %t", kind, obj.(client.Object).GetUID(), obj.(client.Object).GetDeletionTimestamp() != nil))
		return true
	}
	pods.Informer(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { note("create", obj) }, DeleteFunc: func(obj any) { note("delete", obj) },
	}).OnUpdate(before, after)
	pods.Handler(handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, _ object.Queue) { note("create", e.Object) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ object.Queue) { note("delete", e.Object) },
	}).Update(context.Background(), update, nil)
	pods.Predicate(predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return note("create", e.Object) },
		DeleteFunc: func(e event.DeleteEvent) bool { return note("delete", e.Object) },
	}).Update(update)

	if got, want := strings.Join(seen, ", ")+", ", strings.Repeat("delete old true, create new false, ", 3); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestForcePassesOnlyDeletions(t *testing.T) {
	forced := pods.Force(predicate.NewPredicateFuncs(func(client.Object) bool { return false }))
	live := &corev1.Pod{}
	terminating, _ := pods.Deleted(live)
	if !forced.Update(event.UpdateEvent{ObjectOld: live, ObjectNew: terminating}) || !forced.Create(event.CreateEvent{Object: terminating}) || !forced.Delete(event.DeleteEvent{Object: live}) {
		t.Error("a step of a deletion was dropped")
	}
	if forced.Update(event.UpdateEvent{ObjectOld: live, ObjectNew: live}) || forced.Create(event.CreateEvent{Object: live}) {
		t.Error("another event passed")
	}
}
