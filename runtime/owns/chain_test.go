package owns_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

func TestListGoesByUID(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	first, second := WithUID(Widget("ns/x"), "1"), WithUID(Widget("ns/x"), "2")
	reader := FakeCluster(
		Owned(relation, first, Secret("ns/near")),
		Owned(relation, first, Secret("far/far")),
		Owned(relation, WithUID(Widget("ns/x"), "0"), Secret("ns/older")),
		Owned(relation, WithUID(Widget("far/x"), "3"), Secret("far/namesake")),
		Secret("ns/shared", SharedBy(first)),
		Secret("far/illegal", ControlledBy(first)),
	).WithIndex(&corev1.Secret{}, relation.IndexName(), relation.IndexFunc()).Build()

	Want(t, "the owner", Listed(relation.List(ctx, reader, first)), "far/far ns/near")
	Want(t, "its successor", Listed(relation.List(ctx, reader, second)), "")
	Want(t, "by name", Listed(relation.ListByName(ctx, reader, client.ObjectKeyFromObject(first))), "far/far ns/near ns/older")
}

func TestListWorksOnAFakeClientWithoutUIDs(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	c := FakeCluster().WithIndex(&corev1.Secret{}, relation.IndexName(), relation.IndexFunc()).Build()
	a, b := WithUID(Widget("ns/a"), ""), WithUID(Widget("ns/b"), "")
	for key, owner := range map[string]*testapi.Widget{"ns/one": a, "far/two": a, "ns/three": b, "far/four": b} {
		Must(t, c.Create(ctx, Owned(relation, owner, WithUID(Secret(key), ""))))
	}
	Want(t, "children", Listed(relation.List(ctx, c, a)), "far/two ns/one")

	done, err := relation.Cleanup(ctx, c, c, a)
	Must(t, err)
	Want(t, "done", done, true)
	Want(t, "children after Cleanup", Listed(relation.List(ctx, c, a)), "")
	Want(t, "the other owner's", Listed(relation.List(ctx, c, b)), "far/four ns/three")
}

func TestListCoversTheWholeChain(t *testing.T) {
	relation, owner := watches.WidgetOwnsPod(), Widget("ns/a")
	near, far := Deployment("ns/near", ControlledBy(owner)), Owned(watches.WidgetOwnsDeployment(), owner, Deployment("far/far"))
	other := Deployment("ns/other", ControlledBy(Widget("ns/b")))
	sets := []*appsv1.ReplicaSet{
		ReplicaSet("ns/old", ControlledBy(near)),
		ReplicaSet("ns/new", ControlledBy(near)),
		ReplicaSet("far/far-1", ControlledBy(far)),
		ReplicaSet("ns/other-1", ControlledBy(other)),
		ReplicaSet("ns/of-a-deleted-link", ControlledBy(Deployment("ns/gone"))),
		ReplicaSet("ns/of-a-predecessor", ControlledBy(WithUID(CopyOf(near), "earlier"))),
	}
	builder := FakeCluster(near, far, other, Pod("ns/own", ControlledBy(owner)))
	for _, set := range sets {
		builder.WithObjects(set, Pod(KeyOf(set)+"-pod", ControlledBy(set)))
	}
	for _, kind := range []client.Object{&appsv1.Deployment{}, &appsv1.ReplicaSet{}, &corev1.Pod{}} {
		builder.WithIndex(kind, relation.IndexName(), relation.IndexFunc())
	}
	reader := builder.Build()

	const descendants = "far/far-1-pod ns/new-pod ns/old-pod"
	Want(t, "List", Listed(relation.List(ctx, reader, owner)), descendants)
	Want(t, "ListByName", Listed(relation.ListByName(ctx, reader, client.ObjectKeyFromObject(owner))), descendants)
	Want(t, "a successor", Listed(relation.List(ctx, reader, WithUID(Widget("ns/a"), "later"))), "")
}

func TestTheLongestChain(t *testing.T) {
	relation := watches.WidgetOwnsDeepPod()
	builder := FakeCluster().
		WithIndex(&testapi.Widget{}, relation.IndexName(), relation.IndexFunc()).
		WithIndex(&corev1.Pod{}, relation.IndexName(), relation.IndexFunc())
	link := Widget("ns/w0")
	for i := 1; i <= 8; i++ {
		link = Widget(fmt.Sprint("ns/w", i), ControlledBy(link))
		builder.WithObjects(link)
	}
	child := Pod("ns/p", ControlledBy(link))
	reader := builder.WithObjects(child).Build()

	Want(t, "woken", woken(relation.Handler(reader), child), "ns/w0")
	Want(t, "eight links up", Listed(relation.List(ctx, reader, Widget("ns/w0"))), "ns/p")
	Want(t, "seven links up", Listed(relation.List(ctx, reader, Widget("ns/w1"))), "")
}

func TestListWithoutTheIndexSaysHowToRegisterIt(t *testing.T) {
	for _, reader := range []client.Reader{FakeCluster().Build(), NewAPIServer(t).StartCache(t)} {
		_, err := watches.WidgetOwnsConfigMap().List(ctx, reader, Widget("ns/a"))
		WantError(t, err, "Register(ctx, mgr.GetFieldIndexer())")
	}
}

func TestIndexesDoNotConflict(t *testing.T) {
	owner, fleet := Widget("ns/x"), Named(&testapi.Fleet{}, "x")
	top := Deployment("ns/x", ControlledBy(owner))
	set := ReplicaSet("ns/x", ControlledBy(top))
	server := NewAPIServer(t, top, set,
		Pod("ns/of-widget", ControlledBy(owner)), Pod("ns/of-fleet", ControlledBy(fleet)), Pod("ns/of-set", ControlledBy(set)),
		ConfigMap("ns/controlled", ControlledBy(owner)), ConfigMap("ns/shared", SharedBy(owner)))

	// Each cache is another manager's.
	for range 2 {
		informers := server.StartCache(t)
		for range 2 {
			Must(t, watches.WidgetOwnsOwnPod().Register(ctx, informers))
			Must(t, watches.WidgetOwnsPod().Register(ctx, informers))
			Must(t, watches.FleetOwnsPod().Register(ctx, informers))
			Must(t, watches.WidgetOwnsConfigMap().Register(ctx, informers))
			Must(t, watches.WidgetOwnsSharedConfigMap().Register(ctx, informers))
		}
		Want(t, "a Widget's Pods", Listed(watches.WidgetOwnsOwnPod().List(ctx, informers, owner)), "ns/of-widget")
		Want(t, "its Pods by via", Listed(watches.WidgetOwnsPod().List(ctx, informers, owner)), "ns/of-set")
		Want(t, "a Fleet's Pods", Listed(watches.FleetOwnsPod().List(ctx, informers, fleet)), "ns/of-fleet")
		Want(t, "controlled", Listed(watches.WidgetOwnsConfigMap().List(ctx, informers, owner)), "ns/controlled")
		Want(t, "owned", Listed(watches.WidgetOwnsSharedConfigMap().List(ctx, informers, owner)), "ns/controlled ns/shared")
	}
}
