package controller

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

func numberedKey(i int) types.NamespacedName {
	return types.NamespacedName{Name: strconv.Itoa(i)}
}

// secretEvents returns a function that notes an event of a numbered Secret for a numbered request.
func secretEvents(log *causeLog) func(kind object.EventKind, secret, request int, path string) {
	return func(kind object.EventKind, secret, request int, path string) {
		paths := func(_, _ client.Object) []string { return []string{path} }
		obj := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(secret)}}
		watch := &relation.Watch{Router: &relation.Router{Kind: &object.Kind{GVK: schema.GroupVersionKind{Kind: "Secret"}}}, Gate: filter.Gate{Paths: paths}}
		log.note(kind, watch, obj, obj, []types.NamespacedName{numberedKey(request)})
	}
}

func TestCausesAreMergedAndTakenOnce(t *testing.T) {
	var log causeLog
	note := secretEvents(&log)
	note(object.EventGeneric, 1, 0, "") // No reconciler would take this one out.
	log.wanted.Store(true)
	note(object.EventUpdate, 1, 0, "type")
	note(object.EventCreate, 2, 0, "")
	note(object.EventUpdate, 1, 0, "data")
	note(object.EventUpdate, 1, 0, "type")
	note(object.EventDelete, 3, 1, "")

	ctx := log.moveInto(context.Background(), numberedKey(0))
	Causes(ctx)[0].Paths[0] = "a caller's write"
	if got, want := fmt.Sprint(Causes(ctx)), "[update Secret 1 (data, type) create Secret 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := Causes(log.moveInto(context.Background(), numberedKey(0))); got != nil {
		t.Errorf("a retry has the causes %v", got)
	}
}

func TestCauseLogIsBoundedUnderAFloodAndFreed(t *testing.T) {
	const flood = 2 * maxRequestsWithCause
	var log causeLog
	log.wanted.Store(true)
	note := secretEvents(&log)
	note(object.EventUpdate, 0, 0, "data")

	var group sync.WaitGroup
	for _, send := range []func(int){
		func(int) { note(object.EventUpdate, 0, 0, "data") },
		func(i int) { note(object.EventCreate, i, 0, "") },
		func(i int) { note(object.EventDelete, i, i+1, "") },
	} {
		group.Add(1)
		go func() {
			defer group.Done()
			for i := range flood {
				send(i)
			}
		}()
	}
	group.Wait()

	busy := log.pending[numberedKey(0)]
	if len(log.pending) != maxRequestsWithCause || len(busy.causes) != maxCausesPerRequest || len(busy.causes[0].Earlier) != 1 {
		t.Errorf("the log holds %d requests, and for the busiest %v", len(log.pending), busy.causes)
	}
	if want := flood - (maxCausesPerRequest - 1); busy.omitted != want {
		t.Errorf("%d causes are counted as omitted, want %d", busy.omitted, want)
	}

	for i := range flood + 1 {
		log.moveInto(context.Background(), numberedKey(i))
	}
	if len(log.pending) != 0 {
		t.Errorf("%d requests are left after each was reconciled", len(log.pending))
	}
	note(object.EventCreate, 1, flood, "")
	if got := Causes(log.moveInto(context.Background(), numberedKey(flood))); len(got) != 1 {
		t.Errorf("after the flood: got %v, want one cause", got)
	}
}
