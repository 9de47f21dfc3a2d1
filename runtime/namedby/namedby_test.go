package namedby_test

import (
	"context"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

var ctx = context.Background()

// The marker is +kube:namedBy:type=core/v1.Pod,path=metadata.labels["shop"].
func Example() {
	pod, pods := Labelled(Pod("town/till"), "shop", "bakery"), watches.ShopNamedByPod()
	fmt.Println(pods.Subjects(pod))

	reader := fake.NewClientBuilder().WithObjects(pod).WithIndex(&corev1.Pod{}, pods.IndexName(), pods.IndexFunc()).Build()
	found, err := pods.List(context.Background(), reader, Widget("town/bakery"))
	fmt.Println(found[0].Name, err)
	// Output:
	// [town/bakery]
	// till <nil>
}

func TestAnEventWakesTheOldAndTheNewSubject(t *testing.T) {
	s := NewAPIServer(t, Labelled(Pod("ns/p"), "shop", "a"), Labelled(Pod("other/p"), "shop", "b"))
	informers, pods := s.StartCache(t), watches.ShopNamedByPod()
	queue := StartSynced(t, pods.Source(informers))
	queue.Await(t, "the first list", "ns/a other/b")

	unwatched := Labelled(Pod("ns/p"), "shop", "a")
	unwatched.Spec.NodeName = "node"
	s.Send(watch.Modified, unwatched, Labelled(Pod("ns/p"), "shop", "b"))
	queue.Await(t, "a new name", "ns/a ns/b")
	Want(t, "List", Listed(pods.List(ctx, informers, Widget("ns/b"))), "ns/p")
	s.Send(watch.Modified, Pod("ns/p"))
	queue.Await(t, "no name", "ns/b")

	_, err := pods.List(ctx, informers, nil)
	WantError(t, err, "the subject is nil")
}

func TestSubjectsInAFixedNamespace(t *testing.T) {
	informers := NewAPIServer(t, Labelled(Secret("team/key"), "shop", "a")).StartCache(t)
	WantError(t, watches.ShopNamedBySecret().Source(informers).Start(ctx, &Requests{}), "InNamespace")
	_, err := watches.ShopNamedBySecret().List(ctx, informers, Widget("ops/a"))
	WantError(t, err, "InNamespace")

	for _, namespace := range []string{"ops", "dev"} {
		keys := watches.ShopNamedBySecret().InNamespace(namespace)
		StartSynced(t, keys.Source(informers)).Await(t, "the first list", namespace+"/a")
		Want(t, "List", Listed(keys.List(ctx, informers, Widget(namespace+"/a"))), "team/key")
		Want(t, "List for a namesake", Listed(keys.List(ctx, informers, Widget("other/a"))), "")
	}
}
