package events_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

func taskWithUID(uid types.UID) *events.Task {
	return &events.Task{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: uid}}
}

// transcript notes each call as kind:UID, with a + if the object has a deletion timestamp.
type transcript []string

func (r *transcript) note(kind string, obj any) {
	text := fmt.Sprintf("%s:%T", kind, obj)
	if object, ok := obj.(client.Object); ok && object != (*events.Task)(nil) {
		if text = kind + ":" + string(object.GetUID()); object.GetDeletionTimestamp() != nil {
			text += "+"
		}
	}
	*r = append(*r, text)
}

func notingHandler[T client.Object](r *transcript) handler.TypedEventHandler[T, reconcile.Request] {
	return handler.TypedFuncs[T, reconcile.Request]{
		CreateFunc:  func(_ context.Context, e event.TypedCreateEvent[T], _ requestQueue) { r.note("create", e.Object) },
		UpdateFunc:  func(_ context.Context, e event.TypedUpdateEvent[T], _ requestQueue) { r.note("update", e.ObjectNew) },
		DeleteFunc:  func(_ context.Context, e event.TypedDeleteEvent[T], _ requestQueue) { r.note("delete", e.Object) },
		GenericFunc: func(_ context.Context, e event.TypedGenericEvent[T], _ requestQueue) { r.note("generic", e.Object) },
	}
}

func TestDeleted(t *testing.T) {
	normalizer := watches.TaskNormalizer()
	for generation, want := range map[int64]int64{0: 0, 1: 2, 7: 8} {
		task := &events.Task{ObjectMeta: metav1.ObjectMeta{Generation: generation}, Spec: events.TaskSpec{Image: "a"}}
		for _, obj := range []any{task, toolscache.DeletedFinalStateUnknown{Obj: task}, &toolscache.DeletedFinalStateUnknown{Obj: task}} {
			start := time.Now().Truncate(time.Second)
			got, ok := normalizer.Deleted(obj)
			if !ok || got.DeletionTimestamp == nil || got.DeletionTimestamp.Time.Before(start) || got.Generation != want || got.Spec != task.Spec {
				t.Errorf("%T at generation %d: got %+v, %t", obj, generation, got, ok)
			}
			expectEqual(t, "the original", task.ObjectMeta, metav1.ObjectMeta{Generation: generation})
		}
	}

	got, _ := normalizer.Deleted(decode[events.Task](t, deleting, `{"metadata":{"generation":3}}`))
	expectEqual(t, "a graceful deletion", got, decode[events.Task](t, deleting, `{"metadata":{"generation":3}}`))

	for _, obj := range []any{
		nil, "a", &corev1.Pod{}, (*events.Task)(nil), (*toolscache.DeletedFinalStateUnknown)(nil),
		toolscache.DeletedFinalStateUnknown{Key: "a"}, toolscache.DeletedFinalStateUnknown{Obj: (*events.Task)(nil)},
	} {
		if got, ok := normalizer.Deleted(obj); ok || got != nil {
			t.Errorf("%#v: got %v, %t", obj, got, ok)
		}
	}
}

func TestNormalizedHandlers(t *testing.T) {
	normalizer, first, second := watches.TaskNormalizer(), taskWithUID("1"), taskWithUID("2")
	firstPod, secondPod := &corev1.Pod{ObjectMeta: first.ObjectMeta}, &corev1.Pod{ObjectMeta: second.ObjectMeta}
	var none *events.Task
	for _, test := range []struct {
		kind          watches.EventKind
		before, after client.Object
		want          string
	}{
		{watches.EventCreate, none, first, "create:1"},
		{watches.EventGeneric, none, first, "generic:1"},
		{watches.EventUpdate, first, first, "update:1"},
		{watches.EventUpdate, first, second, "delete:1+ create:2"},
		{watches.EventDelete, none, first, "delete:1+"},
		{watches.EventUpdate, metadataOf(first), metadataOf(second), "delete:1+ create:2"},
		{watches.EventDelete, nil, metadataOf(first), "delete:1+"},
		{watches.EventUpdate, firstPod, secondPod, "update:2"},
		{watches.EventDelete, nil, firstPod, "delete:1"},
		{watches.EventUpdate, none, second, "update:2"},
		{watches.EventUpdate, first, none, "update:*events.Task"},
		{watches.EventDelete, none, none, "delete:*events.Task"},
		{watches.EventDelete, nil, nil, "delete:<nil>"},
	} {
		var untyped, typed, informed transcript
		deliverUntyped(normalizer.Handler(notingHandler[client.Object](&untyped)), test.kind, test.before, test.after)
		expectWords(t, "Handler", untyped, test.want)

		if before, ok := test.before.(*events.Task); ok {
			deliver(normalizer.TypedHandler(notingHandler[*events.Task](&typed)), test.kind, before, test.after.(*events.Task))
			expectWords(t, "TypedHandler", typed, test.want)
		}

		switch informer := normalizer.Informer(notingInformer(&informed)); test.kind {
		case watches.EventCreate:
			informer.OnAdd(test.after, false)
		case watches.EventUpdate:
			informer.OnUpdate(test.before, test.after)
		case watches.EventDelete:
			informer.OnDelete(test.after)
		default:
			continue
		}
		expectWords(t, "Informer", informed, test.want)
	}
	expectEqual(t, "the original", first, taskWithUID("1"))
	expectWords(t, "the queue", deliverUntyped(normalizer.Handler(&handler.EnqueueRequestForObject{}), watches.EventDelete, nil, first), "/a")
}

func notingInformer(r *transcript) toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(obj any, atStart bool) {
			r.note(map[bool]string{false: "create", true: "list"}[atStart], obj)
		},
		UpdateFunc: func(_, obj any) { r.note("update", obj) },
		DeleteFunc: func(obj any) { r.note("delete", obj) },
	}
}

func TestInformerUnwrapsTombstones(t *testing.T) {
	var got transcript
	informer := watches.TaskNormalizer().Informer(notingInformer(&got))
	informer.OnAdd(taskWithUID("1"), true)
	informer.OnDelete(toolscache.DeletedFinalStateUnknown{Key: "a", Obj: taskWithUID("1")})
	informer.OnDelete(toolscache.DeletedFinalStateUnknown{Key: "a"})
	expectWords(t, "calls", got, "list:1 delete:1+ delete:cache.DeletedFinalStateUnknown")
}

func TestNormalizedPredicates(t *testing.T) {
	normalizer, first, second := watches.TaskNormalizer(), taskWithUID("1"), taskWithUID("2")
	untyped := normalizer.Predicate(predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetDeletionTimestamp() != nil }))
	typed := normalizer.TypedPredicate(predicate.NewTypedPredicateFuncs(func(task *events.Task) bool { return task.DeletionTimestamp != nil }))
	for _, kind := range allKinds {
		expectEqual(t, string(kind), askUntyped(untyped, kind, first, first), kind == watches.EventDelete)
		expectEqual(t, string(kind), ask(typed, kind, first, first), kind == watches.EventDelete)
	}
	expectEqual(t, "replaced", askUntyped(untyped, watches.EventUpdate, first, second), true)
	expectEqual(t, "replaced, typed", ask(typed, watches.EventUpdate, first, second), true)
	expectEqual(t, "replaced, same generation", askUntyped(normalizer.Predicate(predicate.GenerationChangedPredicate{}), watches.EventUpdate, first, second), true)
	expectEqual(t, "another type", askUntyped(untyped, watches.EventDelete, nil, &corev1.Pod{}), false)
}

func TestForcePassesEveryDeletionAndDefersTheRest(t *testing.T) {
	normalizer := watches.TaskNormalizer()
	for _, answer := range []bool{false, true} {
		untyped := normalizer.Force(predicate.NewPredicateFuncs(func(client.Object) bool { return answer }))
		typed := normalizer.TypedForce(predicate.NewTypedPredicateFuncs(func(*events.Task) bool { return answer }))
		eachSituation(t, func(s situation, d taskDecision) {
			if s.kind == watches.EventDelete {
				d.New = d.Old
			}
			if want := answer || s.isDeletion(); askUntyped(untyped, s.kind, d.Old, d.New) != want || ask(typed, s.kind, d.Old, d.New) != want {
				t.Fatalf("%+v around a predicate that says %t: want %t", s, answer, want)
			}
		})
		for _, kind := range allKinds {
			expectEqual(t, "nil", askUntyped(untyped, kind, nil, nil) && ask(typed, kind, nil, nil), true)
		}
	}
}

func TestNormalizerWrapsNil(t *testing.T) {
	normalizer, task := watches.TaskNormalizer(), taskWithUID("1")
	normalizer.Informer(nil).OnDelete(task)
	for _, kind := range allKinds {
		expectWords(t, "queued", deliverUntyped(normalizer.Handler(nil), kind, task, task), "")
		expectEqual(t, "passes", askUntyped(normalizer.Predicate(nil), kind, task, task) && askUntyped(normalizer.Force(nil), kind, task, task), true)
	}
}
