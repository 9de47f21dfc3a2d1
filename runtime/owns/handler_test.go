package owns_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

var ctx = context.Background()

// woken returns whom the creation of child wakes.
func woken(h handler.EventHandler, child client.Object) string {
	var queue Requests
	h.Create(ctx, event.CreateEvent{Object: child}, &queue)
	return queue.Take()
}

// wantWoken sends child in every kind of event: untyped, typed and as metadata only.
func wantWoken[O, C client.Object](t *testing.T, relation watches.Ownership[O, C], reader client.Reader, child C, keys string) {
	t.Helper()
	var queue Requests
	typed := relation.TypedHandler(reader)
	typed.Create(ctx, event.TypedCreateEvent[C]{Object: child}, &queue)
	Want(t, "typed create", queue.Take(), keys)
	typed.Update(ctx, event.TypedUpdateEvent[C]{ObjectOld: CopyOf(child), ObjectNew: child}, &queue)
	Want(t, "typed update", queue.Take(), keys)
	typed.Delete(ctx, event.TypedDeleteEvent[C]{Object: child}, &queue)
	Want(t, "typed delete", queue.Take(), keys)
	typed.Generic(ctx, event.TypedGenericEvent[C]{Object: child}, &queue)
	Want(t, "typed generic", queue.Take(), keys)

	untyped := relation.Handler(reader)
	for _, obj := range []client.Object{child, MetadataOf(child)} {
		Want(t, fmt.Sprintf("create of %T", obj), woken(untyped, obj), keys)
		untyped.Delete(ctx, event.DeleteEvent{Object: obj, DeleteStateUnknown: true}, &queue)
		Want(t, fmt.Sprintf("tombstone of %T", obj), queue.Take(), keys)
		obj = CopyOf(obj)
		obj.SetResourceVersion("7")
		untyped.Update(ctx, event.UpdateEvent{ObjectOld: obj, ObjectNew: obj}, &queue)
		Want(t, fmt.Sprintf("resync of %T", obj), queue.Take(), keys)
	}
}

func TestOwnersMatchOnGroupAndKind(t *testing.T) {
	a, b := ControlledBy(Widget("ns/a")), ControlledBy(Widget("ns/b"))
	type refs = []metav1.OwnerReference
	for name, test := range map[string]struct {
		refs                 refs
		controller, anyOwner string
	}{
		"no owner":            {nil, "", ""},
		"same version":        {refs{a}, "ns/a", "ns/a"},
		"another version":     {refs{InVersion("example.com/v1alpha1", a)}, "ns/a", "ns/a"},
		"another group":       {refs{InVersion("other/v1", a)}, "", ""},
		"the core group":      {refs{InVersion("v1", a)}, "", ""},
		"a group alone":       {refs{InVersion("example.com", a), InVersion("example.com/", a)}, "", ""},
		"another kind":        {refs{ControlledBy(Named(&testapi.Fleet{}, "a"))}, "", ""},
		"bad before good":     {refs{InVersion("example.com/v1/x", a), InVersion("", a), InVersion("other/v1", a), b}, "ns/b", "ns/b"},
		"not the controller":  {refs{SharedBy(Widget("ns/a")), b}, "ns/b", "ns/a ns/b"},
		"named twice":         {refs{a, SharedBy(WithUID(Widget("ns/a"), "earlier"))}, "ns/a", "ns/a"},
		"an owner of no name": {refs{ControlledBy(Widget("ns/"))}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			child := ConfigMap("ns/child", test.refs...)
			wantWoken(t, watches.WidgetOwnsConfigMap(), nil, child, test.controller)
			wantWoken(t, watches.WidgetOwnsSharedConfigMap(), nil, child, test.anyOwner)
		})
	}
}

func TestAnUpdateWakesTheOldAndTheNewOwner(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	child := func(owner string) *corev1.Secret {
		if owner == "" {
			return Secret("ns/child")
		}
		return Owned(relation, Widget(owner), Secret("ns/child"))
	}
	for _, test := range []struct{ from, to, woken string }{
		{"ns/a", "", "ns/a"},
		{"", "ns/a", "ns/a"},
		{"ns/a", "ns/b", "ns/a ns/b"},
		{"far/a", "", "far/a"},
		{"", "far/a", "far/a"},
		{"far/a", "far/b", "far/a far/b"},
		{"far/a", "further/a", "far/a further/a"},
		{"ns/a", "far/b", "far/b ns/a"},
	} {
		t.Run(test.from+" to "+test.to, func(t *testing.T) {
			before, after := child(test.from), child(test.to)
			var queue Requests
			for _, e := range []event.UpdateEvent{{ObjectOld: before, ObjectNew: after}, {ObjectOld: MetadataOf(before), ObjectNew: MetadataOf(after)}} {
				Want(t, "passed", relation.Predicate().Update(e), true)
				relation.Handler(nil).Update(ctx, e, &queue)
				Want(t, "woken", queue.Take(), test.woken)
			}
			Want(t, "passed typed", relation.Predicate().Typed().Update(event.TypedUpdateEvent[*corev1.Secret]{ObjectOld: before, ObjectNew: after}), true)
		})
	}
}

func TestPredicateWatchesFieldsAndTheRecord(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	before := Owned(relation, Widget("far/a"), Secret("ns/child"))
	for name, test := range map[string]struct {
		edit   func(*corev1.Secret)
		passes bool
	}{
		"a watched field":    {func(s *corev1.Secret) { s.Data = map[string][]byte{"k": nil} }, true},
		"another label":      {func(s *corev1.Secret) { s.Labels["tier"] = "web" }, false},
		"another annotation": {func(s *corev1.Secret) { s.Annotations["note"] = "x" }, false},
		"the label goes":     {func(s *corev1.Secret) { delete(s.Labels, RecordLabel) }, true},
		"the record breaks":  {func(s *corev1.Secret) { s.Annotations[RecordAnnotation] = "{" }, true},
	} {
		after := CopyOf(before)
		test.edit(after)
		Want(t, name, relation.Predicate().Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}), test.passes)
	}
}

func TestAClusterScopedOwnerHasNoNamespace(t *testing.T) {
	relation, fleet := watches.FleetOwnsPod(), Named(&testapi.Fleet{}, "fleet")
	one, two := Owned(relation, fleet, Pod("one/p")), Owned(relation, fleet, Pod("two/p"))
	for _, child := range []*corev1.Pod{one, two} {
		wantWoken(t, relation, nil, child, "fleet")
		Want(t, "index keys", strings.Join(relation.IndexFunc()(child), " "), "fleet")
	}
	reader := FakeCluster(two, one).WithIndex(&corev1.Pod{}, relation.IndexName(), relation.IndexFunc()).Build()
	Want(t, "List", Listed(relation.List(ctx, reader, fleet)), "one/p two/p")
	Want(t, "ListByName", Listed(relation.ListByName(ctx, reader, types.NamespacedName{Namespace: "one", Name: "fleet"})), "one/p two/p")

	wantWoken(t, watches.FleetOwnsNamespace(), nil, Named(&corev1.Namespace{}, "team", ControlledBy(fleet)), "fleet")
}

func TestAnIllegalReferenceWakesNobody(t *testing.T) {
	wantWoken(t, watches.WidgetOwnsNamespace(), nil, Named(&corev1.Namespace{}, "team", ControlledBy(Widget("ns/a"))), "")
}

func TestHandlerWalksUpTheChain(t *testing.T) {
	near := Deployment("ns/near", ControlledBy(Widget("ns/a")))
	far := Owned(watches.WidgetOwnsDeployment(), Widget("far/b"), Deployment("ns/far"))
	nearSet, farSet := ReplicaSet("ns/near-1", ControlledBy(near)), Inheriting(ReplicaSet("ns/far-1", ControlledBy(far)), far)
	orphanSet, skipping := ReplicaSet("ns/orphan", ControlledBy(Deployment("ns/gone"))), ReplicaSet("ns/skips", ControlledBy(Widget("ns/a")))
	reader := FakeCluster(near, far, nearSet, farSet, orphanSet, skipping).Build()
	for name, test := range map[string]struct {
		ref   metav1.OwnerReference
		woken string
	}{
		"by references":             {ControlledBy(nearSet), "ns/a"},
		"by a record at the top":    {ControlledBy(farSet), "far/b"},
		"a link is gone":            {ControlledBy(orphanSet), ""},
		"a link has been recreated": {ControlledBy(WithUID(CopyOf(nearSet), "earlier")), ""},
		"a link is left out":        {ControlledBy(skipping), ""},
		"the owner's own Pod":       {ControlledBy(Widget("ns/a")), ""},
		"not the controller":        {SharedBy(nearSet), ""},
	} {
		t.Run(name, func(t *testing.T) { wantWoken(t, watches.WidgetOwnsPod(), reader, Pod("ns/p", test.ref), test.woken) })
	}
}

func TestACycleOfOwnersEnds(t *testing.T) {
	set := ReplicaSet("ns/a", ControlledBy(Deployment("ns/b")))
	wantWoken(t, watches.WidgetOwnsPod(), FakeCluster(set, Deployment("ns/b", ControlledBy(set))).Build(), Pod("ns/p", ControlledBy(set)), "")

	// Here every link has the right kind, so only the length of via ends the walk.
	a := Widget("ns/a", ControlledBy(Widget("ns/b")))
	reads := 0
	reader := FakeCluster(a, Widget("ns/b", ControlledBy(a))).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
			reads++
			return c.Get(ctx, key, obj, opts...)
		},
	}).Build()
	woken(watches.WidgetOwnsDeepPod().Handler(reader), Pod("ns/p", ControlledBy(a)))
	Want(t, "reads", reads, 8)
}

func TestAFailedReadDoesNotHideTheOtherOwner(t *testing.T) {
	top := Deployment("ns/d", ControlledBy(Widget("ns/a")))
	good, bad := ReplicaSet("ns/good", ControlledBy(top)), ReplicaSet("ns/bad", ControlledBy(top))
	reader := FakeCluster(top, good, bad).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
			if key.Name == "bad" {
				return errors.New("out of order")
			}
			return c.Get(ctx, key, obj, opts...)
		},
	}).Build()
	var queue Requests
	watches.WidgetOwnsPod().Handler(reader).Update(ctx, event.UpdateEvent{ObjectOld: Pod("ns/p", ControlledBy(bad)), ObjectNew: Pod("ns/p", ControlledBy(good))}, &queue)
	Want(t, "woken", queue.Take(), "ns/a")
}

func TestNothingPanicsOnNil(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), Terminating(Widget("ns/a"))
	child := Secret("ns/child", ControlledBy(owner))
	var queue Requests
	for _, none := range []client.Object{nil, (*corev1.Secret)(nil), (*metav1.PartialObjectMetadata)(nil)} {
		h := relation.Handler(nil)
		h.Create(ctx, event.CreateEvent{Object: none}, &queue)
		h.Delete(ctx, event.DeleteEvent{Object: none, DeleteStateUnknown: true}, &queue)
		h.Generic(ctx, event.GenericEvent{Object: none}, &queue)
		h.Update(ctx, event.UpdateEvent{ObjectOld: none, ObjectNew: none}, &queue)
		Want(t, "woken by nil", queue.Take(), "")
		h.Update(ctx, event.UpdateEvent{ObjectOld: none, ObjectNew: child}, &queue)
		h.Update(ctx, event.UpdateEvent{ObjectOld: child, ObjectNew: none}, &queue)
		Want(t, "woken by half an update", queue.Take(), "ns/a ns/a")
		Want(t, "an empty tombstone passes", relation.Predicate().Delete(event.DeleteEvent{Object: none, DeleteStateUnknown: true}), true)
		Want(t, "index keys", len(relation.IndexFunc()(none)), 0)
	}
	relation.TypedHandler(nil).Update(ctx, event.TypedUpdateEvent[*corev1.Secret]{}, &queue)
	Want(t, "woken by a typed nil", queue.Take(), "")
	Want(t, "woken without a reader for via", woken(watches.WidgetOwnsPod().Handler(nil), Pod("ns/p", ControlledBy(ReplicaSet("ns/r")))), "")

	c := FakeCluster().Build()
	errorOf := func(_ bool, err error) error { return err }
	listError := func(_ []*corev1.Secret, err error) error { return err }
	for _, err := range []error{
		relation.SetOwner(nil, child),
		relation.SetOwner(owner, nil),
		relation.Register(ctx, nil),
		relation.Source(nil).Start(ctx, &queue),
		listError(relation.List(ctx, c, nil)),
		listError(relation.List(ctx, nil, owner)),
		listError(relation.ListByName(ctx, nil, client.ObjectKeyFromObject(owner))),
		errorOf(relation.Cleanup(ctx, nil, c, owner)),
		errorOf(relation.Cleanup(ctx, c, nil, owner)),
		errorOf(relation.Cleanup(ctx, c, c, nil)),
		relation.Release(ctx, nil, c, owner),
		relation.Release(ctx, c, nil, owner),
		relation.Release(ctx, c, c, nil),
	} {
		WantError(t, err, "is nil")
	}
}
