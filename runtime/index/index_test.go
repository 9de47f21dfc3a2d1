package index_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/object"
)

var (
	ctx     = context.Background()
	podKind = &object.Kind{GVK: corev1.SchemeGroupVersion.WithKind("Pod"), Namespaced: true, Object: &corev1.Pod{}, List: &corev1.PodList{}}
	byApp   = index.New(index.Rules[*corev1.Pod]{Kind: podKind, Name: "app", Parts: []index.Part[*corev1.Pod]{{
		Keys: func(pod *corev1.Pod) []string { return []string{pod.Labels["app"]} },
	}}})
)

func ExampleIndex_List() {
	cluster := FakeCluster(Labelled(Pod("ns/b"), "app", "web"), Labelled(Pod("ns/c"), "app", "db"), Labelled(Pod("ns/a"), "app", "web")).
		WithIndex(&corev1.Pod{}, byApp.IndexName(), byApp.IndexFunc()).Build()
	fmt.Println(Listed(byApp.List(ctx, cluster, "web")))
	// Output: ns/a ns/b
}

func TestKeys(t *testing.T) {
	finalizers := func(pod *corev1.Pod) []string { return pod.Finalizers }
	never := object.Tests[*corev1.Pod]{{Holds: func(*corev1.Pod) bool { return false }}}
	keys := func(part index.Part[*corev1.Pod], values ...string) string {
		part.Keys = finalizers
		return fmt.Sprintf("%q", index.New(index.Rules[*corev1.Pod]{Parts: []index.Part[*corev1.Pod]{part}}).Keys(WithFinalizers(Pod("a"), values...)))
	}
	Want(t, "sorted and distinct", keys(index.Part[*corev1.Pod]{}, "b", "", "a", "b"), `["a" "b"]`)
	Want(t, "no value, kept", keys(index.Part[*corev1.Pod]{KeepEmpty: true}), `[""]`)
	Want(t, "a false condition", keys(index.Part[*corev1.Pod]{When: never, KeepEmpty: true}, "a"), `[]`)
	Want(t, "another kind", len(byApp.IndexFunc()(Labelled(Secret("ns/a"), "app", "web"))), 0)
}

func TestAMissingIndexIsExplained(t *testing.T) {
	for _, reader := range []client.Reader{FakeCluster().Build(), NewAPIServer(t).StartCache(t)} {
		_, err := byApp.List(ctx, reader, "web")
		WantError(t, err, "call Register(ctx, mgr.GetFieldIndexer())")
	}
}

func TestAListWaitsForAnExpectedIndex(t *testing.T) {
	informers := NewAPIServer(t, Labelled(Pod("ns/a"), "app", "web"), Labelled(Pod("other/a"), "app", "web")).StartCache(t)
	defer index.DefinitionOf(byApp).Expect()()
	listed := make(chan string, 1)
	go func() { listed <- Listed(byApp.List(ctx, informers, "web", client.InNamespace("ns"))) }()
	select {
	case got := <-listed:
		t.Fatalf("got %s before the index was there", got)
	case <-time.After(200 * time.Millisecond):
	}
	Must(t, byApp.Register(ctx, informers))
	Must(t, byApp.Register(ctx, informers))
	Want(t, "the list", <-listed, "ns/a")
}
