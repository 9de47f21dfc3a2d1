package owns_test

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

// refusal returns a test that SetOwner fails and leaves the child as it was.
func refusal[O, C client.Object](relation watches.Ownership[O, C], owner O, child C, text string) func(*testing.T) {
	return func(t *testing.T) {
		before := CopyOf(child)
		WantError(t, relation.SetOwner(owner, child), text)
		WantSame(t, child, before)
	}
}

func TestSetOwnerRefuses(t *testing.T) {
	configMaps, secrets, namespaces := watches.WidgetOwnsConfigMap(), watches.WidgetOwnsSecret(), watches.WidgetOwnsNamespace()
	a, fleet := Widget("ns/a"), Named(&testapi.Fleet{}, "a")
	team := func(refs ...metav1.OwnerReference) *corev1.Namespace {
		return Named(&corev1.Namespace{}, "team", refs...)
	}
	for name, test := range map[string]func(*testing.T){
		"another namespace":             refusal(configMaps, a, ConfigMap("far/c"), "crossNamespace=true"),
		"a child without a namespace":   refusal(secrets, a, Secret("c"), "needs its namespace"),
		"a record for a nameless child": refusal(secrets, a, Secret("far/"), "name or generateName"),
		"an owner without a name":       refusal(secrets, Widget("ns/"), Secret("ns/c"), "needs its name and namespace"),
		"an owner without a namespace":  refusal(secrets, Widget("a"), Secret("ns/c"), "needs its name and namespace"),
		"itself":                        refusal(watches.WidgetOwnsWidget(), a, Widget("ns/a"), "cannot own itself"),
		"another controller":            refusal(configMaps, a, ConfigMap("ns/c", ControlledBy(Widget("ns/b"))), "Widget b controls it"),
		"a namesake of another kind":    refusal(configMaps, a, ConfigMap("ns/c", ControlledBy(fleet)), "Fleet a controls it"),
		"a namesake in its namespace":   refusal(secrets, a, Secret("far/c", ControlledBy(WithUID(Widget("far/a"), "other"))), "Widget a controls it"),
		"a record over a record":        refusal(secrets, a, Owned(secrets, Widget("ns/b"), Secret("far/c")), "ns/b controls it"),
		"a reference over a record":     refusal(secrets, Widget("far/a"), Owned(secrets, a, Secret("far/c")), "ns/a controls it"),
		"a record over a reference":     refusal(namespaces, a, team(ControlledBy(fleet)), "Fleet a controls it"),
		"another kind's record":         refusal(watches.FleetOwnsNamespace(), fleet, Owned(namespaces, a, team()), "ns/a controls it"),
		"a chain":                       refusal(watches.WidgetOwnsPod(), a, Pod("ns/p"), "type Deployment and no via"),
	} {
		t.Run(name, test)
	}
}

func TestSetOwnerWritesAReference(t *testing.T) {
	a, b, predecessor := Widget("ns/a"), Widget("ns/b"), WithUID(Widget("ns/a"), "earlier")
	controller, shared := watches.WidgetOwnsConfigMap(), watches.WidgetOwnsSharedConfigMap()
	type refs = []metav1.OwnerReference
	for name, test := range map[string]struct {
		relation      watches.Ownership[*testapi.Widget, *corev1.ConfigMap]
		before, after refs
	}{
		"a new child":               {controller, nil, refs{ControlledBy(a)}},
		"again":                     {controller, refs{ControlledBy(a), SharedBy(b)}, refs{ControlledBy(a), SharedBy(b)}},
		"beside another owner":      {controller, refs{SharedBy(b)}, refs{SharedBy(b), ControlledBy(a)}},
		"from a predecessor":        {controller, refs{ControlledBy(predecessor), SharedBy(b)}, refs{ControlledBy(a), SharedBy(b)}},
		"from an older version":     {controller, refs{InVersion("example.com/v1alpha1", ControlledBy(a))}, refs{ControlledBy(a)}},
		"an owner is promoted":      {controller, refs{SharedBy(a)}, refs{ControlledBy(a)}},
		"shared with a controller":  {shared, refs{ControlledBy(b)}, refs{ControlledBy(b), SharedBy(a)}},
		"a controller stays one":    {shared, refs{ControlledBy(a)}, refs{ControlledBy(a)}},
		"shared with a predecessor": {shared, refs{SharedBy(predecessor)}, refs{SharedBy(a)}},
	} {
		t.Run(name, func(t *testing.T) {
			WantSame(t, Owned(test.relation, a, ConfigMap("ns/c", test.before...)), ConfigMap("ns/c", test.after...))
		})
	}
	t.Run("where a record is allowed too", func(t *testing.T) {
		WantSame(t, Owned(watches.WidgetOwnsSecret(), a, Secret("ns/c")), Secret("ns/c", ControlledBy(a)))
	})
}

func TestSetOwnerReplacesWhatNoLongerHolds(t *testing.T) {
	relation, a := watches.WidgetOwnsSecret(), Widget("ns/a")
	for name, child := range map[string]*corev1.Secret{
		"a predecessor's record":        Owned(relation, WithUID(Widget("ns/a"), "earlier"), Secret("far/c")),
		"a copy of another's record":    Inheriting(Secret("far/c"), Owned(relation, Widget("ns/b"), Secret("far/original"))),
		"an illegal reference to owner": Secret("far/c", ControlledBy(a)),
	} {
		t.Run(name, func(t *testing.T) { WantSame(t, Owned(relation, a, child), Owned(relation, a, Secret("far/c"))) })
	}
}

func TestSetOwnerLeavesSharedMapsAlone(t *testing.T) {
	shared := map[string]string{"app": "web"}
	child := Deployment("far/d")
	child.Labels, child.Annotations, child.Spec.Template.Labels = shared, shared, shared
	Must(t, watches.WidgetOwnsDeployment().SetOwner(Widget("ns/a"), child))
	if !reflect.DeepEqual(shared, map[string]string{"app": "web"}) {
		t.Errorf("the Pod template's labels became %v", shared)
	}
	Want(t, "the child's own label", child.Labels["app"], "web")
}
