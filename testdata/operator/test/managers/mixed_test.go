package managers

import (
	"os"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/test/cluster"
	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	shopwatches "example.com/widget-operator/test/managers/api/shop/v1/watches"
	mixed "example.com/widget-operator/test/managers/mixed/watches"
)

func TestAValueThatCannotBeDecodedHidesNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config, cachingUnstructured)
	booths := shopwatches.BoothController().Without(shopwatches.BoothReadsLimitRange())
	must(t, booths.Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)), mixed.KioskController().Complete(t.Context(), s.Manager, noting(s, mixed.Causes)))
	s.run()
	// In JSON, interval comes before the fields that the markers read.
	booth := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"interval": "1day", "secret": "tls", "selector": map[string]any{"app": "a"}}}}
	booth.SetGroupVersionKind(shopv1.GroupVersion.WithKind("Booth"))
	booth.SetNamespace(s.namespace)
	booth.SetName("a")
	create(t, booth)
	s.reconciled.await(t, "a: create Booth a")

	if keys := shopwatches.BoothBySecret().IndexFunc()(booth); len(keys) != 1 {
		t.Fatalf("the index has the keys %q", keys)
	}
	create(t, &corev1.Secret{ObjectMeta: s.meta("tls")})
	create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "clerk", Labels: map[string]string{"app": "a"}}})
	s.reconciled.await(t, "a: create Secret tls")
	s.reconciled.await(t, "a: create ServiceAccount clerk")
	s.reconciled.await(t, "tls: create Booth a")
}

func TestOneReferenceInTwoNamespaces(t *testing.T) {
	t.Parallel()
	namespaces := []string{kube.Namespace(t), kube.Namespace(t)}
	s, kiosks := newSite(t, kube.Config, cachingAlso(namespaces...)), shopwatches.KioskController()
	for _, namespace := range namespaces {
		kiosks.Watch(shopwatches.KioskRefsSecret().InNamespace(namespace))
	}
	must(t, kiosks.Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)))
	s.run()
	create(t, &shopv1.Kiosk{ObjectMeta: s.meta("a"), Spec: shopv1.Spec{Secret: "tls"}})
	s.reconciled.await(t, "a: create Kiosk a")
	for _, namespace := range namespaces {
		create(t, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "tls"}})
		s.reconciled.await(t, "a: create Secret "+namespace+"/tls")
	}
}

func TestSubjectsInANamespaceThatIsNotCached(t *testing.T) {
	t.Parallel()
	const want = `the cache leaves out namespace "uncached"`
	t.Run("namedBy", func(t *testing.T) {
		t.Parallel()
		s := newSite(t, kube.Config)
		must(t, mixed.BoothController().Watch(mixed.BoothNamedBySecret().InNamespace("uncached")).Complete(t.Context(), s.Manager, noting(s, mixed.Causes)))
		wantError(t, s.failure(), want)
	})
	t.Run("ToTargets", func(t *testing.T) {
		t.Parallel()
		s := newSite(t, kube.Config)
		kiosks := shopwatches.KioskRefsSecret().InNamespace("uncached").ToTargets().Source(s.GetCache())
		must(t, builder.ControllerManagedBy(s.Manager).For(&corev1.Secret{}).WatchesRawSource(kiosks).Complete(noting(s, mixed.Causes)))
		wantError(t, s.failure(), want)
	})
	t.Run("the objects that name them need not be there", func(t *testing.T) {
		t.Parallel()
		s, elsewhere := newSite(t, kube.Config), newSite(t, kube.Config)
		secrets := mixed.BoothNamedBySecret().InNamespace(s.namespace).In(elsewhere.GetCache())
		must(t, mixed.BoothController().Watch(secrets).Complete(t.Context(), s.Manager, noting(s, mixed.Causes)))
		elsewhere.run()
		s.run()
		create(t, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: elsewhere.namespace, Name: "key", Labels: map[string]string{"booth": "a"}}})
		s.reconciled.await(t, "a: create Secret")
	})
}

func TestOptionalWithNamedByAndUnstructured(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config, cachingUnstructured)
	must(t, mixed.KioskController().Complete(t.Context(), s.Manager, noting(s, mixed.Causes)))
	s.run()
	kiosks := s.addKiosks("typed", "loose", "naming")
	patch(t, kiosks[2], `{"spec":{"secret":"typed"}}`)
	s.reconciled.await(t, "naming: update Kiosk")
	awaitAll := func(want string) {
		t.Helper()
		reader := s.GetClient()
		awaitListed(t, want, func() ([]*shopv1.Permit, error) {
			return mixed.KioskNamedByPermit().List(t.Context(), reader, kiosks[0])
		})
		awaitListed(t, want, func() ([]*shopv1.Permit, error) {
			return mixed.KioskNamedByLoosePermit().List(t.Context(), reader, kiosks[1])
		})
		awaitListed(t, want, func() ([]*shopv1.Permit, error) { return mixed.KioskRefsPermit().Get(t.Context(), reader, kiosks[2]) })
	}
	awaitAll("")

	must(t, installCRD("crd/shop.example.org_permits.yaml"))
	permit := &shopv1.Permit{ObjectMeta: s.meta("typed")}
	permit.Labels = map[string]string{"kiosk": "loose"}
	cluster.Eventually(t, func() error { return kube.Client.Create(t.Context(), permit) })
	for _, kiosk := range kiosks {
		s.reconciled.await(t, kiosk.Name+": create Permit typed")
	}
	awaitAll("typed")
}

func TestKiosksUnderTheGeneratedRole(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("api/shop/v1/watches/zz_generated.watches.go")
	must(t, err)
	var rules []rbacv1.PolicyRule
	for _, rule := range regexp.MustCompile(`rbac:groups="?([\w.]*)"?,resources=(\w+),verbs=(.+)`).FindAllStringSubmatch(string(source), -1) {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: rule[1:2], Resources: rule[2:3], Verbs: strings.Split(rule[3], ";")})
	}
	s := newSite(t, kube.User(t, rules...))
	notes := &site{TB: t, namespace: s.namespace}
	must(t, s.kiosks().Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)),
		shopwatches.KioskNotesController().Complete(t.Context(), s.Manager, noting(notes, shopwatches.Causes)))
	s.run()
	kiosk := create(t, &shopv1.Kiosk{ObjectMeta: s.meta("a"), Spec: shopv1.Spec{Secret: "tls"}})
	s.reconciled.await(t, "a: create Kiosk a")

	account, service, child := &corev1.ServiceAccount{ObjectMeta: s.meta("clerk")}, newService(s.meta("till")), &corev1.ConfigMap{ObjectMeta: s.meta("child")}
	account.Labels, service.Annotations = map[string]string{kioskKey: "a"}, map[string]string{kioskKey: "a"}
	must(t, shopwatches.KioskOwnsConfigMap().SetOwner(kiosk, child))
	for cause, obj := range map[string]client.Object{
		"ServiceAccount clerk": account, "Service till": service, "ConfigMap child": child, "Secret tls": &corev1.Secret{ObjectMeta: s.meta("tls")},
		"ConfigMap notice": &corev1.ConfigMap{ObjectMeta: s.meta("notice"), Data: map[string]string{"kiosk": "a"}},
	} {
		create(t, obj)
		s.reconciled.await(t, "a: create "+cause)
	}
	notes.reconciled.await(t, "a: create ServiceAccount clerk")
	awaitListed(t, "tls", func() ([]*corev1.Secret, error) {
		return shopwatches.KioskRefsSecret().InNamespace(s.namespace).Get(t.Context(), s.GetAPIReader(), kiosk)
	})
	s.logs.want(t, 0, "forbidden")
}
