package support_test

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

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

// woken returns whom the creation of child wakes.
func woken(h handler.EventHandler, child client.Object) string {
	var queue requests
	h.Create(ctx, event.CreateEvent{Object: child}, &queue)
	return queue.take()
}

// wantWoken sends child in every kind of event: untyped, typed and as metadata only.
func wantWoken[O, C client.Object](t *testing.T, relation watches.Ownership[O, C], reader client.Reader, child C, keys string) {
	t.Helper()
	var queue requests
	typed := relation.TypedHandler(reader)
	typed.Create(ctx, event.TypedCreateEvent[C]{Object: child}, &queue)
	want(t, "typed create", queue.take(), keys)
	typed.Update(ctx, event.TypedUpdateEvent[C]{ObjectOld: copyOf(child), ObjectNew: child}, &queue)
	want(t, "typed update", queue.take(), keys)
	typed.Delete(ctx, event.TypedDeleteEvent[C]{Object: child}, &queue)
	want(t, "typed delete", queue.take(), keys)
	typed.Generic(ctx, event.TypedGenericEvent[C]{Object: child}, &queue)
	want(t, "typed generic", queue.take(), keys)

	untyped := relation.Handler(reader)
	for _, obj := range []client.Object{child, metadataOf(child)} {
		want(t, fmt.Sprintf("create of %T", obj), woken(untyped, obj), keys)
		untyped.Delete(ctx, event.DeleteEvent{Object: obj, DeleteStateUnknown: true}, &queue)
		want(t, fmt.Sprintf("tombstone of %T", obj), queue.take(), keys)
		obj = copyOf(obj)
		obj.SetResourceVersion("7")
		untyped.Update(ctx, event.UpdateEvent{ObjectOld: obj, ObjectNew: obj}, &queue)
		want(t, fmt.Sprintf("resync of %T", obj), queue.take(), keys)
	}
}

func TestOwnersMatchOnGroupAndKind(t *testing.T) {
	a, b := controlledBy(widget("ns/a")), controlledBy(widget("ns/b"))
	type refs = []metav1.OwnerReference
	for name, test := range map[string]struct {
		refs                 refs
		controller, anyOwner string
	}{
		"no owner":            {nil, "", ""},
		"same version":        {refs{a}, "ns/a", "ns/a"},
		"another version":     {refs{inVersion("example.com/v1alpha1", a)}, "ns/a", "ns/a"},
		"another group":       {refs{inVersion("other/v1", a)}, "", ""},
		"the core group":      {refs{inVersion("v1", a)}, "", ""},
		"a group alone":       {refs{inVersion("example.com", a), inVersion("example.com/", a)}, "", ""},
		"another kind":        {refs{controlledBy(named(&testapi.Fleet{}, "a"))}, "", ""},
		"bad before good":     {refs{inVersion("example.com/v1/x", a), inVersion("", a), inVersion("other/v1", a), b}, "ns/b", "ns/b"},
		"not the controller":  {refs{sharedBy(widget("ns/a")), b}, "ns/b", "ns/a ns/b"},
		"named twice":         {refs{a, sharedBy(withUID(widget("ns/a"), "earlier"))}, "ns/a", "ns/a"},
		"an owner of no name": {refs{controlledBy(widget("ns/"))}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			child := configMap("ns/child", test.refs...)
			wantWoken(t, watches.WidgetOwnsConfigMap(), nil, child, test.controller)
			wantWoken(t, watches.WidgetOwnsSharedConfigMap(), nil, child, test.anyOwner)
		})
	}
}

func TestAnUpdateWakesTheOldAndTheNewOwner(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	child := func(owner string) *corev1.Secret {
		if owner == "" {
			return secret("ns/child")
		}
		return owned(relation, widget(owner), secret("ns/child"))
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
			var queue requests
			for _, e := range []event.UpdateEvent{{ObjectOld: before, ObjectNew: after}, {ObjectOld: metadataOf(before), ObjectNew: metadataOf(after)}} {
				want(t, "passed", relation.Predicate().Update(e), true)
				relation.Handler(nil).Update(ctx, e, &queue)
				want(t, "woken", queue.take(), test.woken)
			}
			want(t, "passed typed", relation.Predicate().Typed().Update(event.TypedUpdateEvent[*corev1.Secret]{ObjectOld: before, ObjectNew: after}), true)
		})
	}
}

func TestPredicateWatchesFieldsAndTheRecord(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	before := owned(relation, widget("far/a"), secret("ns/child"))
	for name, test := range map[string]struct {
		edit   func(*corev1.Secret)
		passes bool
	}{
		"a watched field":    {func(s *corev1.Secret) { s.Data = map[string][]byte{"k": nil} }, true},
		"another label":      {func(s *corev1.Secret) { s.Labels["tier"] = "web" }, false},
		"another annotation": {func(s *corev1.Secret) { s.Annotations["note"] = "x" }, false},
		"the label goes":     {func(s *corev1.Secret) { delete(s.Labels, recordLabel) }, true},
		"the record breaks":  {func(s *corev1.Secret) { s.Annotations[recordAnnotation] = "{" }, true},
	} {
		after := copyOf(before)
		test.edit(after)
		want(t, name, relation.Predicate().Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}), test.passes)
	}
}

func TestAClusterScopedOwnerHasNoNamespace(t *testing.T) {
	relation, fleet := watches.FleetOwnsPod(), named(&testapi.Fleet{}, "fleet")
	one, two := owned(relation, fleet, pod("one/p")), owned(relation, fleet, pod("two/p"))
	for _, child := range []*corev1.Pod{one, two} {
		wantWoken(t, relation, nil, child, "fleet")
		want(t, "index keys", strings.Join(relation.IndexFunc()(child), " "), "fleet")
	}
	reader := fakeCluster(two, one).WithIndex(&corev1.Pod{}, relation.IndexName(), relation.IndexFunc()).Build()
	want(t, "List", listed(relation.List(ctx, reader, fleet)), "one/p two/p")
	want(t, "ListByName", listed(relation.ListByName(ctx, reader, types.NamespacedName{Namespace: "one", Name: "fleet"})), "one/p two/p")

	wantWoken(t, watches.FleetOwnsNamespace(), nil, named(&corev1.Namespace{}, "team", controlledBy(fleet)), "fleet")
}

func TestAnIllegalReferenceWakesNobody(t *testing.T) {
	wantWoken(t, watches.WidgetOwnsNamespace(), nil, named(&corev1.Namespace{}, "team", controlledBy(widget("ns/a"))), "")
}

func TestHandlerWalksUpTheChain(t *testing.T) {
	near := deployment("ns/near", controlledBy(widget("ns/a")))
	far := owned(watches.WidgetOwnsDeployment(), widget("far/b"), deployment("ns/far"))
	nearSet, farSet := replicaSet("ns/near-1", controlledBy(near)), inheriting(replicaSet("ns/far-1", controlledBy(far)), far)
	orphanSet, skipping := replicaSet("ns/orphan", controlledBy(deployment("ns/gone"))), replicaSet("ns/skips", controlledBy(widget("ns/a")))
	reader := fakeCluster(near, far, nearSet, farSet, orphanSet, skipping).Build()
	for name, test := range map[string]struct {
		ref   metav1.OwnerReference
		woken string
	}{
		"by references":             {controlledBy(nearSet), "ns/a"},
		"by a record at the top":    {controlledBy(farSet), "far/b"},
		"a link is gone":            {controlledBy(orphanSet), ""},
		"a link has been recreated": {controlledBy(withUID(copyOf(nearSet), "earlier")), ""},
		"a link is left out":        {controlledBy(skipping), ""},
		"the owner's own Pod":       {controlledBy(widget("ns/a")), ""},
		"not the controller":        {sharedBy(nearSet), ""},
	} {
		t.Run(name, func(t *testing.T) { wantWoken(t, watches.WidgetOwnsPod(), reader, pod("ns/p", test.ref), test.woken) })
	}
}

func TestACycleOfOwnersEnds(t *testing.T) {
	set := replicaSet("ns/a", controlledBy(deployment("ns/b")))
	wantWoken(t, watches.WidgetOwnsPod(), fakeCluster(set, deployment("ns/b", controlledBy(set))).Build(), pod("ns/p", controlledBy(set)), "")

	// Here every link has the right kind, so only the length of via ends the walk.
	a := widget("ns/a", controlledBy(widget("ns/b")))
	reads := 0
	reader := fakeCluster(a, widget("ns/b", controlledBy(a))).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
			reads++
			return c.Get(ctx, key, obj, opts...)
		},
	}).Build()
	woken(watches.WidgetOwnsDeepPod().Handler(reader), pod("ns/p", controlledBy(a)))
	want(t, "reads", reads, 8)
}

func TestAFailedReadDoesNotHideTheOtherOwner(t *testing.T) {
	top := deployment("ns/d", controlledBy(widget("ns/a")))
	good, bad := replicaSet("ns/good", controlledBy(top)), replicaSet("ns/bad", controlledBy(top))
	reader := fakeCluster(top, good, bad).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
			if key.Name == "bad" {
				return errors.New("out of order")
			}
			return c.Get(ctx, key, obj, opts...)
		},
	}).Build()
	var queue requests
	watches.WidgetOwnsPod().Handler(reader).Update(ctx, event.UpdateEvent{ObjectOld: pod("ns/p", controlledBy(bad)), ObjectNew: pod("ns/p", controlledBy(good))}, &queue)
	want(t, "woken", queue.take(), "ns/a")
}

func TestNothingPanicsOnNil(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), terminating(widget("ns/a"))
	child := secret("ns/child", controlledBy(owner))
	var queue requests
	for _, none := range []client.Object{nil, (*corev1.Secret)(nil), (*metav1.PartialObjectMetadata)(nil)} {
		h := relation.Handler(nil)
		h.Create(ctx, event.CreateEvent{Object: none}, &queue)
		h.Delete(ctx, event.DeleteEvent{Object: none, DeleteStateUnknown: true}, &queue)
		h.Generic(ctx, event.GenericEvent{Object: none}, &queue)
		h.Update(ctx, event.UpdateEvent{ObjectOld: none, ObjectNew: none}, &queue)
		want(t, "woken by nil", queue.take(), "")
		h.Update(ctx, event.UpdateEvent{ObjectOld: none, ObjectNew: child}, &queue)
		h.Update(ctx, event.UpdateEvent{ObjectOld: child, ObjectNew: none}, &queue)
		want(t, "woken by half an update", queue.take(), "ns/a ns/a")
		want(t, "an empty tombstone passes", relation.Predicate().Delete(event.DeleteEvent{Object: none, DeleteStateUnknown: true}), true)
		want(t, "index keys", len(relation.IndexFunc()(none)), 0)
	}
	relation.TypedHandler(nil).Update(ctx, event.TypedUpdateEvent[*corev1.Secret]{}, &queue)
	want(t, "woken by a typed nil", queue.take(), "")
	want(t, "woken without a reader for via", woken(watches.WidgetOwnsPod().Handler(nil), pod("ns/p", controlledBy(replicaSet("ns/r")))), "")

	c := fakeCluster().Build()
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
		wantError(t, err, "is nil")
	}
}
