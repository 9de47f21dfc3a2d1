package support_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

func TestListGoesByUID(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	first, second := withUID(widget("ns/x"), "1"), withUID(widget("ns/x"), "2")
	reader := fakeCluster(
		owned(relation, first, secret("ns/near")),
		owned(relation, first, secret("far/far")),
		owned(relation, withUID(widget("ns/x"), "0"), secret("ns/older")),
		owned(relation, withUID(widget("far/x"), "3"), secret("far/namesake")),
		secret("ns/shared", sharedBy(first)),
		secret("far/illegal", controlledBy(first)),
	).WithIndex(&corev1.Secret{}, relation.IndexName(), relation.IndexFunc()).Build()

	want(t, "the owner", listed(relation.List(ctx, reader, first)), "far/far ns/near")
	want(t, "its successor", listed(relation.List(ctx, reader, second)), "")
	want(t, "by name", listed(relation.ListByName(ctx, reader, client.ObjectKeyFromObject(first))), "far/far ns/near ns/older")
}

func TestListWorksOnAFakeClientWithoutUIDs(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	c := fakeCluster().WithIndex(&corev1.Secret{}, relation.IndexName(), relation.IndexFunc()).Build()
	a, b := withUID(widget("ns/a"), ""), withUID(widget("ns/b"), "")
	for key, owner := range map[string]*testapi.Widget{"ns/one": a, "far/two": a, "ns/three": b, "far/four": b} {
		must(t, c.Create(ctx, owned(relation, owner, withUID(secret(key), ""))))
	}
	want(t, "children", listed(relation.List(ctx, c, a)), "far/two ns/one")

	done, err := relation.Cleanup(ctx, c, c, a)
	must(t, err)
	want(t, "done", done, true)
	want(t, "children after Cleanup", listed(relation.List(ctx, c, a)), "")
	want(t, "the other owner's", listed(relation.List(ctx, c, b)), "far/four ns/three")
}

func TestListCoversTheWholeChain(t *testing.T) {
	relation, owner := watches.WidgetOwnsPod(), widget("ns/a")
	near, far := deployment("ns/near", controlledBy(owner)), owned(watches.WidgetOwnsDeployment(), owner, deployment("far/far"))
	other := deployment("ns/other", controlledBy(widget("ns/b")))
	sets := []*appsv1.ReplicaSet{
		replicaSet("ns/old", controlledBy(near)),
		replicaSet("ns/new", controlledBy(near)),
		replicaSet("far/far-1", controlledBy(far)),
		replicaSet("ns/other-1", controlledBy(other)),
		replicaSet("ns/of-a-deleted-link", controlledBy(deployment("ns/gone"))),
		replicaSet("ns/of-a-predecessor", controlledBy(withUID(copyOf(near), "earlier"))),
	}
	builder := fakeCluster(near, far, other, pod("ns/own", controlledBy(owner)))
	for _, set := range sets {
		builder.WithObjects(set, pod(keyOf(set)+"-pod", controlledBy(set)))
	}
	for _, kind := range []client.Object{&appsv1.Deployment{}, &appsv1.ReplicaSet{}, &corev1.Pod{}} {
		builder.WithIndex(kind, relation.IndexName(), relation.IndexFunc())
	}
	reader := builder.Build()

	const descendants = "far/far-1-pod ns/new-pod ns/old-pod"
	want(t, "List", listed(relation.List(ctx, reader, owner)), descendants)
	want(t, "ListByName", listed(relation.ListByName(ctx, reader, client.ObjectKeyFromObject(owner))), descendants)
	want(t, "a successor", listed(relation.List(ctx, reader, withUID(widget("ns/a"), "later"))), "")
}

func TestTheLongestChain(t *testing.T) {
	relation := watches.WidgetOwnsDeepPod()
	builder := fakeCluster().
		WithIndex(&testapi.Widget{}, relation.IndexName(), relation.IndexFunc()).
		WithIndex(&corev1.Pod{}, relation.IndexName(), relation.IndexFunc())
	link := widget("ns/w0")
	for i := 1; i <= 8; i++ {
		link = widget(fmt.Sprint("ns/w", i), controlledBy(link))
		builder.WithObjects(link)
	}
	child := pod("ns/p", controlledBy(link))
	reader := builder.WithObjects(child).Build()

	want(t, "woken", woken(relation.Handler(reader), child), "ns/w0")
	want(t, "eight links up", listed(relation.List(ctx, reader, widget("ns/w0"))), "ns/p")
	want(t, "seven links up", listed(relation.List(ctx, reader, widget("ns/w1"))), "")
}

func TestListWithoutTheIndexSaysHowToRegisterIt(t *testing.T) {
	for _, reader := range []client.Reader{fakeCluster().Build(), newAPIServer(t).startCache(t)} {
		_, err := watches.WidgetOwnsConfigMap().List(ctx, reader, widget("ns/a"))
		wantError(t, err, "Register(ctx, mgr.GetFieldIndexer())")
	}
}

func TestIndexesDoNotConflict(t *testing.T) {
	owner, fleet := widget("ns/x"), named(&testapi.Fleet{}, "x")
	top := deployment("ns/x", controlledBy(owner))
	set := replicaSet("ns/x", controlledBy(top))
	server := newAPIServer(t, top, set,
		pod("ns/of-widget", controlledBy(owner)), pod("ns/of-fleet", controlledBy(fleet)), pod("ns/of-set", controlledBy(set)),
		configMap("ns/controlled", controlledBy(owner)), configMap("ns/shared", sharedBy(owner)))

	// Each cache is another manager's.
	for range 2 {
		informers := server.startCache(t)
		for range 2 {
			must(t, watches.WidgetOwnsOwnPod().Register(ctx, informers))
			must(t, watches.WidgetOwnsPod().Register(ctx, informers))
			must(t, watches.FleetOwnsPod().Register(ctx, informers))
			must(t, watches.WidgetOwnsConfigMap().Register(ctx, informers))
			must(t, watches.WidgetOwnsSharedConfigMap().Register(ctx, informers))
		}
		want(t, "a Widget's Pods", listed(watches.WidgetOwnsOwnPod().List(ctx, informers, owner)), "ns/of-widget")
		want(t, "its Pods by via", listed(watches.WidgetOwnsPod().List(ctx, informers, owner)), "ns/of-set")
		want(t, "a Fleet's Pods", listed(watches.FleetOwnsPod().List(ctx, informers, fleet)), "ns/of-fleet")
		want(t, "controlled", listed(watches.WidgetOwnsConfigMap().List(ctx, informers, owner)), "ns/controlled")
		want(t, "owned", listed(watches.WidgetOwnsSharedConfigMap().List(ctx, informers, owner)), "ns/controlled ns/shared")
	}
}
