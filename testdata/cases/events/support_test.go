package events_test

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/events"
	"example.com/cases/events/watches"
	"example.com/cases/recipes/api"
)

var groupVersion = schema.GroupVersion{Group: "events.example.com", Version: "v1"}

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(groupVersion, &events.Task{}, &events.TaskList{}, &events.Sample{}, &events.SampleList{},
		&events.Route{}, &events.RouteList{}, &events.Issuer{}, &events.IssuerList{})
	scheme.AddKnownTypes(schema.GroupVersion{Group: "recipes.example.com", Version: "v1"}, &api.App{}, &api.AppList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	return scheme
}

func newFake(objects ...client.Object) *fake.ClientBuilder {
	return fake.NewClientBuilder().WithScheme(newScheme()).WithObjects(objects...)
}

// decode makes an object from JSON. Later documents are laid over earlier ones.
func decode[T any](t *testing.T, documents ...string) *T {
	t.Helper()
	obj := new(T)
	for _, document := range documents {
		decoder := json.NewDecoder(strings.NewReader(document))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(obj); err != nil {
			t.Fatalf("%s: %v", document, err)
		}
	}
	return obj
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func metadataOf(obj *events.Task) *metav1.PartialObjectMetadata {
	partial := &metav1.PartialObjectMetadata{ObjectMeta: obj.ObjectMeta}
	partial.SetGroupVersionKind(groupVersion.WithKind("Task"))
	return partial
}

func expectEqual[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// expectWords compares a list with the words of want.
func expectWords(t *testing.T, what string, got []string, want string) {
	t.Helper()
	expectEqual(t, what, strings.Join(got, " "), want)
}

func keysOf[T client.Object](objects []T) (keys []string) {
	for _, obj := range objects {
		keys = append(keys, client.ObjectKeyFromObject(obj).String())
	}
	return keys
}

var allKinds = []watches.EventKind{watches.EventCreate, watches.EventUpdate, watches.EventResync, watches.EventDelete, watches.EventGeneric}

// ask puts an event to a predicate. An event with one object has after.
func ask[T client.Object](p predicate.TypedPredicate[T], kind watches.EventKind, before, after T) bool {
	switch kind {
	case watches.EventCreate:
		return p.Create(event.TypedCreateEvent[T]{Object: after})
	case watches.EventDelete:
		return p.Delete(event.TypedDeleteEvent[T]{Object: after})
	case watches.EventGeneric:
		return p.Generic(event.TypedGenericEvent[T]{Object: after})
	default:
		return p.Update(event.TypedUpdateEvent[T]{ObjectOld: before, ObjectNew: after})
	}
}

func askUntyped(p predicate.Predicate, kind watches.EventKind, before, after client.Object) bool {
	return ask(p, kind, before, after)
}

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

type recordingQueue struct {
	requestQueue
	keys []string
}

func (q *recordingQueue) Add(request reconcile.Request) {
	q.keys = append(q.keys, request.String())
}

// deliver gives an event to a handler, and returns what it queued.
func deliver[T client.Object](h handler.TypedEventHandler[T, reconcile.Request], kind watches.EventKind, before, after T) []string {
	ctx, queue := context.Background(), &recordingQueue{}
	switch kind {
	case watches.EventCreate:
		h.Create(ctx, event.TypedCreateEvent[T]{Object: after}, queue)
	case watches.EventDelete:
		h.Delete(ctx, event.TypedDeleteEvent[T]{Object: after}, queue)
	case watches.EventGeneric:
		h.Generic(ctx, event.TypedGenericEvent[T]{Object: after}, queue)
	default:
		h.Update(ctx, event.TypedUpdateEvent[T]{ObjectOld: before, ObjectNew: after}, queue)
	}
	return queue.keys
}

func deliverUntyped(h handler.EventHandler, kind watches.EventKind, before, after client.Object) []string {
	return deliver(h, kind, before, after)
}
