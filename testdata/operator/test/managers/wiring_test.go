package managers

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// TestTheWiringOfALargeOperator runs one controller with a shard filter, a watch
// behind a gate, a CRD that comes later and a mapping whose reads fail for a while.
func TestTheWiringOfALargeOperator(t *testing.T) {
	t.Parallel()
	var outage atomic.Bool
	shard := predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetLabels()["shard"] == "blue" })
	secretsEnabled := false
	newRacks := func() *watches.Controller[*plantv1.Rack] {
		byLabel := watches.NewMapping(&corev1.Pod{}, func(ctx context.Context, reader client.Reader, pod *corev1.Pod) ([]types.NamespacedName, error) {
			if outage.Load() {
				return nil, errors.New("out of order")
			}
			rack := types.NamespacedName{Namespace: pod.Namespace, Name: pod.Labels["rack"]}
			return []types.NamespacedName{rack}, client.IgnoreNotFound(reader.Get(ctx, rack, &plantv1.Rack{}))
		}).Reads(&plantv1.Rack{})

		racks := watches.RackController().Named("rack").Filter(shard).Watch(byLabel)
		if !secretsEnabled {
			racks.Without(watches.RackRefsSecret())
		}
		return racks
	}

	// Neither operator may list Secrets, so neither would start with that watch.
	completed, handMade := newSite(t, userWithout(t, "secrets")), newSite(t, userWithout(t, "secrets"))
	must(t, newRacks().Complete(t.Context(), completed.Manager, noting(completed, watches.Causes)))
	mgr, reconciler := handMade.Manager, noting(handMade, watches.Causes)
	racks := newRacks()
	b := ctrl.NewControllerManagedBy(mgr).For(&plantv1.Rack{}, builder.WithPredicates(shard))
	for _, source := range racks.Sources(mgr.GetCache()) {
		b.WatchesRawSource(source)
	}
	must(t, b.Complete(racks.WithCauses(reconciler)))

	in := func(s *site, shard, name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: s.namespace, Name: name, Labels: map[string]string{"shard": shard}}
	}
	owners := map[*site]*plantv1.Rack{}
	for _, s := range []*site{completed, handMade} {
		s.run()
		create(t, &plantv1.Rack{ObjectMeta: in(s, "red", "foreign")})
		rack := create(t, &plantv1.Rack{ObjectMeta: in(s, "blue", "r"), Machine: "m"})
		owners[s] = rack
		s.reconciled.await(t, "r reconciled")
		for _, shard := range []string{"red", "blue"} {
			child := &corev1.ConfigMap{ObjectMeta: in(s, shard, shard)}
			must(t, watches.RackOwnsConfigMap().SetOwner(rack, child))
			patch(t, create(t, child), `{"data":{"any":"change"}}`)
		}
		s.reconciled.await(t, "r: update ConfigMap blue")
		s.reconciled.want(t, 0, "ConfigMap red")
		s.reconciled.want(t, 0, "foreign")

		machine := create(t, &plantv1.Machine{ObjectMeta: in(s, "blue", "m")})
		patchStatus(t, machine, `{"stage":"Planned"}`)
		patchStatus(t, machine, `{"stage":"Done"}`)
		s.reconciled.await(t, "r: update Machine m")
		s.reconciled.want(t, 1, "Machine m")

		outage.Store(true)
		pod := &corev1.Pod{ObjectMeta: in(s, "blue", "pod"), Spec: newDeployment(rack.ObjectMeta).Spec.Template.Spec}
		pod.Labels["rack"] = "a"
		patch(t, create(t, pod), `{"metadata":{"labels":{"rack":"b"}}}`)
		patch(t, pod, `{"metadata":{"labels":{"rack":"c"}}}`)
		s.logs.await(t, "Still failing to map events")
		outage.Store(false)
		for _, name := range []string{"a", "b", "c"} {
			s.reconciled.await(t, name+" reconciled")
		}

		gone := rack.DeepCopy()
		gone.Name = "gone"
		addons, listErr := watches.RackOwnsAddon().List(t.Context(), s.GetClient(), rack)
		done, cleanupErr := watches.RackOwnsAddon().Cleanup(t.Context(), s.GetAPIReader(), s.GetClient(), gone)
		targets, getErr := watches.RackRefsAddon().Get(t.Context(), s.GetClient(), rack)
		if must(t, listErr, cleanupErr, getErr); len(addons)+len(targets) > 0 || !done {
			t.Errorf("without the CRD there are %d Addons, and done is %t", len(addons), done)
		}
	}

	must(t, installCRD(plantCRD("addons")))
	for s, rack := range owners {
		addon := &plantv1.Addon{ObjectMeta: in(s, "blue", "addon")}
		must(t, watches.RackOwnsAddon().SetOwner(rack, addon))
		cluster.Eventually(t, func() error { return kube.Client.Create(t.Context(), addon) })
		if addons, err := watches.RackOwnsAddon().List(t.Context(), s.GetClient(), rack); err != nil {
			t.Errorf("just after the CRD came, List gives %v and %v", addons, err)
		}
		s.reconciled.await(t, "r: create Addon addon")
		s.logs.want(t, 2, "lacks an optional kind") // Once for each relation.
	}
}

func TestAMappingOfMetadata(t *testing.T) {
	t.Parallel()
	s, services := newSite(t, kube.Config), &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}}
	byName := watches.NewMapping(services, func(_ context.Context, _ client.Reader, service *metav1.PartialObjectMetadata) ([]types.NamespacedName, error) {
		return []types.NamespacedName{client.ObjectKeyFromObject(service)}, nil
	})
	must(t, watches.MachineController().Watch(byName).Complete(t.Context(), s.Manager, noting(s, watches.Causes)))
	s.run()
	create(t, &corev1.Service{ObjectMeta: s.meta("web"), Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}})
	s.reconciled.await(t, "web: create Service web")
}
