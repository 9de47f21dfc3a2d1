package support_test

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

func wantSame(t *testing.T, got, want client.Object) {
	t.Helper()
	if !equality.Semantic.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// refusal returns a test that SetOwner fails and leaves the child as it was.
func refusal[O, C client.Object](relation watches.Ownership[O, C], owner O, child C, text string) func(*testing.T) {
	return func(t *testing.T) {
		before := copyOf(child)
		wantError(t, relation.SetOwner(owner, child), text)
		wantSame(t, child, before)
	}
}

func TestSetOwnerRefuses(t *testing.T) {
	configMaps, secrets, namespaces := watches.WidgetOwnsConfigMap(), watches.WidgetOwnsSecret(), watches.WidgetOwnsNamespace()
	a, fleet := widget("ns/a"), named(&testapi.Fleet{}, "a")
	team := func(refs ...metav1.OwnerReference) *corev1.Namespace {
		return named(&corev1.Namespace{}, "team", refs...)
	}
	for name, test := range map[string]func(*testing.T){
		"another namespace":             refusal(configMaps, a, configMap("far/c"), "crossNamespace=true"),
		"a child without a namespace":   refusal(secrets, a, secret("c"), "needs its namespace"),
		"a record for a nameless child": refusal(secrets, a, secret("far/"), "name or generateName"),
		"an owner without a name":       refusal(secrets, widget("ns/"), secret("ns/c"), "needs its name and namespace"),
		"an owner without a namespace":  refusal(secrets, widget("a"), secret("ns/c"), "needs its name and namespace"),
		"itself":                        refusal(watches.WidgetOwnsWidget(), a, widget("ns/a"), "cannot own itself"),
		"another controller":            refusal(configMaps, a, configMap("ns/c", controlledBy(widget("ns/b"))), "Widget b controls it"),
		"a namesake of another kind":    refusal(configMaps, a, configMap("ns/c", controlledBy(fleet)), "Fleet a controls it"),
		"a namesake in its namespace":   refusal(secrets, a, secret("far/c", controlledBy(withUID(widget("far/a"), "other"))), "Widget a controls it"),
		"a record over a record":        refusal(secrets, a, owned(secrets, widget("ns/b"), secret("far/c")), "ns/b controls it"),
		"a reference over a record":     refusal(secrets, widget("far/a"), owned(secrets, a, secret("far/c")), "ns/a controls it"),
		"a record over a reference":     refusal(namespaces, a, team(controlledBy(fleet)), "Fleet a controls it"),
		"another kind's record":         refusal(watches.FleetOwnsNamespace(), fleet, owned(namespaces, a, team()), "ns/a controls it"),
		"a chain":                       refusal(watches.WidgetOwnsPod(), a, pod("ns/p"), "type Deployment and no via"),
	} {
		t.Run(name, test)
	}
}

func TestSetOwnerWritesAReference(t *testing.T) {
	a, b, predecessor := widget("ns/a"), widget("ns/b"), withUID(widget("ns/a"), "earlier")
	controller, shared := watches.WidgetOwnsConfigMap(), watches.WidgetOwnsSharedConfigMap()
	type refs = []metav1.OwnerReference
	for name, test := range map[string]struct {
		relation      watches.Ownership[*testapi.Widget, *corev1.ConfigMap]
		before, after refs
	}{
		"a new child":               {controller, nil, refs{controlledBy(a)}},
		"again":                     {controller, refs{controlledBy(a), sharedBy(b)}, refs{controlledBy(a), sharedBy(b)}},
		"beside another owner":      {controller, refs{sharedBy(b)}, refs{sharedBy(b), controlledBy(a)}},
		"from a predecessor":        {controller, refs{controlledBy(predecessor), sharedBy(b)}, refs{controlledBy(a), sharedBy(b)}},
		"from an older version":     {controller, refs{inVersion("example.com/v1alpha1", controlledBy(a))}, refs{controlledBy(a)}},
		"an owner is promoted":      {controller, refs{sharedBy(a)}, refs{controlledBy(a)}},
		"shared with a controller":  {shared, refs{controlledBy(b)}, refs{controlledBy(b), sharedBy(a)}},
		"a controller stays one":    {shared, refs{controlledBy(a)}, refs{controlledBy(a)}},
		"shared with a predecessor": {shared, refs{sharedBy(predecessor)}, refs{sharedBy(a)}},
	} {
		t.Run(name, func(t *testing.T) {
			wantSame(t, owned(test.relation, a, configMap("ns/c", test.before...)), configMap("ns/c", test.after...))
		})
	}
	t.Run("where a record is allowed too", func(t *testing.T) {
		wantSame(t, owned(watches.WidgetOwnsSecret(), a, secret("ns/c")), secret("ns/c", controlledBy(a)))
	})
}

func TestSetOwnerReplacesWhatNoLongerHolds(t *testing.T) {
	relation, a := watches.WidgetOwnsSecret(), widget("ns/a")
	for name, child := range map[string]*corev1.Secret{
		"a predecessor's record":        owned(relation, withUID(widget("ns/a"), "earlier"), secret("far/c")),
		"a copy of another's record":    inheriting(secret("far/c"), owned(relation, widget("ns/b"), secret("far/original"))),
		"an illegal reference to owner": secret("far/c", controlledBy(a)),
	} {
		t.Run(name, func(t *testing.T) { wantSame(t, owned(relation, a, child), owned(relation, a, secret("far/c"))) })
	}
}

func TestSetOwnerLeavesSharedMapsAlone(t *testing.T) {
	shared := map[string]string{"app": "web"}
	child := deployment("far/d")
	child.Labels, child.Annotations, child.Spec.Template.Labels = shared, shared, shared
	must(t, watches.WidgetOwnsDeployment().SetOwner(widget("ns/a"), child))
	if !reflect.DeepEqual(shared, map[string]string{"app": "web"}) {
		t.Errorf("the Pod template's labels became %v", shared)
	}
	want(t, "the child's own label", child.Labels["app"], "web")
}
