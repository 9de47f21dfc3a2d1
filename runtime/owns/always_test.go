package owns_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

func TestARecordInTheOwnersNamespaceCountsOnlyWithRecordTrue(t *testing.T) {
	owner, always, across := Widget("ns/a"), watches.ShopOwnsSecret(), watches.WidgetOwnsSecret()
	recorded := Owned(always, owner, Secret("ns/recorded", ControlledBy(owner)))
	Want(t, "ownerReferences", len(recorded.OwnerReferences), 0)
	Want(t, "the record", recorded.Annotations["example.com/widget-owner"], `{"namespace":"ns","name":"a","uid":"uid-a","child":{"group":"","kind":"Secret","namespace":"ns","name":"recorded"}}`)

	// The other cluster has a Widget of the same name, with a child of its own.
	namesakes := Secret("ns/namesakes", ControlledBy(WithUID(Widget("ns/a"), "other")))
	reader := FakeCluster(recorded, namesakes, Owned(across, owner, Secret("far/earlier")), Owned(across, owner, Secret("ns/earlier"))).
		WithIndex(&corev1.Secret{}, always.IndexName(), always.IndexFunc()).WithIndex(&corev1.Secret{}, across.IndexName(), across.IndexFunc()).Build()
	Want(t, "with record=true", Listed(always.List(ctx, reader, owner)), "far/earlier ns/earlier ns/recorded")
	Want(t, "by name", Listed(always.ListByName(ctx, reader, client.ObjectKeyFromObject(owner))), "far/earlier ns/recorded")
	Want(t, "without it", Listed(across.List(ctx, reader, owner)), "far/earlier ns/earlier")
	WantError(t, across.SetOwner(Widget("ns/b"), recorded), "ns/a controls it already")
}

func TestSetOwnerWithOwnerInWritesNoOwnerReference(t *testing.T) {
	owner, home, child := Widget("ns/a"), FakeCluster().Build(), Secret("ns/child")
	WantError(t, watches.WidgetOwnsSecret().OwnerIn(home).SetOwner(owner, child), "add record=true")
	WantSame(t, child, Secret("ns/child"))
	Must(t, watches.WidgetOwnsSecret().OwnerIn(home).SetOwner(owner, Secret("far/child")))
	Must(t, watches.ShopOwnsSecret().OwnerIn(home).SetOwner(owner, child))
}
