package managers

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// mapThroughRacks runs a controller of the Machines "named" and "other". A ConfigMap wakes the
// Machine in the Rack of the same name. lookups has a line for each call of the mapping.
func mapThroughRacks(t *testing.T, config *rest.Config, add setup) (s *site, lookups *lines) {
	s, lookups = newSite(t, config), &lines{}
	byRack := watches.NewMapping(&corev1.ConfigMap{}, func(ctx context.Context, reader client.Reader, obj *corev1.ConfigMap) ([]types.NamespacedName, error) {
		rack := &plantv1.Rack{}
		if err := reader.Get(ctx, client.ObjectKeyFromObject(obj), rack); err != nil {
			lookups.add(err.Error())
			return nil, err
		}
		lookups.add("found it")
		return []types.NamespacedName{{Namespace: rack.Namespace, Name: rack.Machine}}, nil
	}).Reads(&plantv1.Rack{})
	add(s, watches.MachineController().Watch(byRack), noting(s, watches.Causes))
	s.run()
	for _, name := range []string{"named", "other"} {
		create(t, &plantv1.Machine{ObjectMeta: s.meta(name)})
		s.reconciled.await(t, name+" reconciled")
	}
	s.reconciled.awaitRest(t, moment)
	return s, lookups
}

func TestAMappingGivesUpOnAnObjectThatIsGone(t *testing.T) {
	t.Parallel()
	together(t, outermostSetups, func(t *testing.T, add setup) {
		s, lookups := mapThroughRacks(t, kube.Config, add)
		create(t, &corev1.ConfigMap{ObjectMeta: s.meta("gone")})
		lookups.await(t, "not found")
		// That is longer than the longest wait between two attempts.
		lookups.awaitRest(t, 5500*time.Millisecond)

		// Nothing tells whom the event was for, so each Machine is woken once.
		s.reconciled.want(t, 2, "named reconciled")
		s.reconciled.want(t, 2, "other reconciled")
	})
}

func TestAMappingWaitsForAnObjectThatIsNotCachedYet(t *testing.T) {
	t.Parallel()
	together(t, outermostSetups, func(t *testing.T, add setup) {
		late := &lag{resource: "racks"}
		s, lookups := mapThroughRacks(t, late.config(), add)
		late.hold()
		create(t, &plantv1.Rack{ObjectMeta: s.meta("new"), Machine: "named"})
		create(t, &corev1.ConfigMap{ObjectMeta: s.meta("new")})
		lookups.await(t, "not found")
		s.reconciled.awaitAfter(t, "named reconciled", late.release)
		lookups.want(t, 1, "found it")
		s.reconciled.awaitRest(t, moment)
		s.reconciled.want(t, 1, "other reconciled")
	})
}
