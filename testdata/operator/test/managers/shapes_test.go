package managers

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/widget-operator/test/cluster"
	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	shopwatches "example.com/widget-operator/test/managers/api/shop/v1/watches"
)

const kioskKey = "shop.example.org/kiosk"

// kiosks returns the controller of Kiosks, with their Secrets in the site's own namespace.
func (s *site) kiosks() *shopwatches.Controller[*shopv1.Kiosk] {
	return shopwatches.KioskController().Watch(shopwatches.KioskRefsSecret().InNamespace(s.namespace))
}

// addKiosks creates Kiosks in a running site, and waits until each is reconciled.
func (s *site) addKiosks(names ...string) (kiosks []*shopv1.Kiosk) {
	for _, name := range names {
		kiosks = append(kiosks, create(s, &shopv1.Kiosk{ObjectMeta: s.meta(name)}))
		s.reconciled.await(s, name+": create Kiosk "+name)
	}
	return kiosks
}

// awaitListed waits until list returns the objects of some names.
func awaitListed[O client.Object](t testing.TB, want string, list func() ([]O, error)) {
	t.Helper()
	cluster.Eventually(t, func() error {
		objects, err := list()
		var names []string
		for _, obj := range objects {
			names = append(names, obj.GetName())
		}
		if got := strings.Join(names, " "); err == nil && got != want {
			return fmt.Errorf("listed %q, want %q", got, want)
		}
		return err
	})
}

func cachingAlso(namespaces ...string) func(*site, *manager.Options) {
	return func(_ *site, opts *manager.Options) {
		for _, namespace := range namespaces {
			opts.Cache.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
}

func TestNamedByWakesTheOldAndTheNewSubject(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	must(t, s.kiosks().Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)))
	s.run()
	kiosks := s.addKiosks("a", "b")
	accountsOf := func(kiosk *shopv1.Kiosk) func() ([]*corev1.ServiceAccount, error) {
		return func() ([]*corev1.ServiceAccount, error) {
			return shopwatches.KioskNamedByServiceAccount().List(t.Context(), s.GetClient(), kiosk)
		}
	}

	create(t, &corev1.ServiceAccount{ObjectMeta: s.meta("stranger")})
	account := &corev1.ServiceAccount{ObjectMeta: s.meta("clerk")}
	account.Labels = map[string]string{kioskKey: "a"}
	create(t, account)
	s.reconciled.await(t, "a: create ServiceAccount clerk")
	awaitListed(t, "clerk", accountsOf(kiosks[0]))

	patch(t, account, `{"metadata":{"labels":{"`+kioskKey+`":"b"}}}`)
	s.reconciled.await(t, "a: update ServiceAccount clerk (metadata.labels)")
	s.reconciled.await(t, "b: update ServiceAccount clerk (metadata.labels)")
	awaitListed(t, "", accountsOf(kiosks[0]))
	awaitListed(t, "clerk", accountsOf(kiosks[1]))

	must(t, kube.Client.Delete(t.Context(), account))
	s.reconciled.await(t, "b: delete ServiceAccount clerk")
	s.reconciled.want(t, 0, "stranger")
	s.reconciled.want(t, 0, "a: delete")

	service := newService(s.meta("till"))
	service.Annotations = map[string]string{kioskKey: "a"}
	create(t, service)
	s.reconciled.await(t, "a: create Service till")
	awaitListed(t, "till", func() ([]*metav1.PartialObjectMetadata, error) {
		return shopwatches.KioskNamedByService().List(t.Context(), s.GetClient(), kiosks[0])
	})
}

func newService(meta metav1.ObjectMeta) *corev1.Service {
	return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "shop.example.org"}}
}

func TestNamedByPassesANewNameWhateverItsFields(t *testing.T) {
	t.Parallel()
	elsewhere := kube.Namespace(t)
	s := newSite(t, kube.Config, cachingAlso(elsewhere))
	must(t, s.kiosks().Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)))
	s.run()
	s.addKiosks("a", "b", "c")
	notice := create(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: elsewhere, Name: "notice"}, Data: map[string]string{"kiosk": s.namespace + "/a"}})
	update := ": update ConfigMap " + elsewhere + "/notice "
	s.reconciled.await(t, "a: create ConfigMap")

	patch(t, notice, `{"data":{"unwatched":"1"}}`)
	patch(t, notice, `{"data":{"kiosk":"`+s.namespace+`/b"}}`)
	s.reconciled.await(t, "a"+update+`(data["kiosk"])`)
	s.reconciled.await(t, "b"+update+`(data["kiosk"])`)
	s.reconciled.awaitAfter(t, "b"+update, func() { patch(t, notice, `{"data":{"draft":"yes"}}`) })
	patch(t, notice, `{"data":{"text":"closed"}}`)
	patch(t, notice, `{"data":{"draft":null,"kiosk":"`+s.namespace+`/c"}}`)
	s.reconciled.await(t, "c"+update)
	s.reconciled.want(t, 1, "a"+update)
	s.reconciled.want(t, 2, "b"+update)
}

func TestTwoControllersOfOneKind(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	notes := &site{TB: t, namespace: s.namespace}
	must(t, s.kiosks().Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)),
		shopwatches.KioskNotesController().Complete(t.Context(), s.Manager, noting(notes, shopwatches.Causes)))
	s.run()
	kiosk := s.addKiosks("a")[0]
	notes.reconciled.await(t, "a: create Kiosk a")

	patch(t, kiosk, `{"spec":{"secret":"tls"}}`)
	s.reconciled.await(t, "a: update Kiosk a (spec.secret)")
	create(t, &corev1.Secret{ObjectMeta: s.meta("tls")})
	s.reconciled.await(t, "a: create Secret tls")
	patch(t, kiosk, `{"metadata":{"annotations":{"note":"1"}}}`)
	notes.reconciled.await(t, "a: update Kiosk a (metadata.annotations)")
	account := &corev1.ServiceAccount{ObjectMeta: s.meta("clerk")}
	account.Labels = map[string]string{kioskKey: "a"}
	create(t, account)
	s.reconciled.await(t, "a: create ServiceAccount clerk")
	notes.reconciled.await(t, "a: create ServiceAccount clerk")

	notes.reconciled.want(t, 0, "Secret")
	notes.reconciled.want(t, 0, "spec.secret")
	s.reconciled.want(t, 0, "metadata.annotations")
	if got := counted(t, "kiosk_notes"); got["Kiosk changed"] == 0 || got["Kiosk unchanged"] == 0 || got["Secret seen"] != 0 {
		t.Errorf("the second controller counted %v", got)
	}
}

func TestAFixedNamespace(t *testing.T) {
	t.Parallel()
	operators := kube.Namespace(t)
	s := newSite(t, kube.Config, cachingAlso(operators))
	secrets := shopwatches.KioskRefsSecret().InNamespace(operators)
	must(t, shopwatches.KioskController().Watch(secrets).Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)))
	s.run()
	kiosk := create(t, &shopv1.Kiosk{ObjectMeta: s.meta("a"), Spec: shopv1.Spec{Secret: "tls"}})
	s.reconciled.await(t, "a: create Kiosk a")

	s.awaitCached(create(t, &corev1.Secret{ObjectMeta: s.meta("tls")}))
	secret := create(t, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: operators, Name: "tls"}})
	s.reconciled.await(t, "a: create Secret "+operators+"/tls")
	s.reconciled.want(t, 0, "create Secret tls")
	if got, err := secrets.Get(t.Context(), s.GetClient(), kiosk); err != nil || len(got) != 1 || got[0].UID != secret.UID {
		t.Errorf("Get returned %v and %v", got, err)
	}
	_, err := shopwatches.KioskRefsSecret().Get(t.Context(), s.GetClient(), kiosk)
	wantError(t, err, "InNamespace")
}

func TestAClusterScopedSubjectWithARecordAndAFixedNamespace(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	must(t, shopwatches.ChainController().Watch(shopwatches.ChainRefsSecret().InNamespace(s.namespace)).Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)))
	s.run()
	chain := create(t, &shopv1.Chain{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}, Spec: shopv1.Spec{Secret: "tls"}})
	s.reconciled.await(t, chain.Name+": create Chain")
	create(t, &corev1.Secret{ObjectMeta: s.meta("tls")})
	s.reconciled.await(t, chain.Name+": create Secret tls")

	child := &corev1.ConfigMap{ObjectMeta: s.meta("child")}
	must(t, shopwatches.ChainOwnsConfigMap().SetOwner(chain, child))
	if create(t, child); len(child.OwnerReferences) > 0 {
		t.Errorf("the child has %v", child.OwnerReferences)
	}
	s.reconciled.await(t, chain.Name+": create ConfigMap child")
	awaitListed(t, "child", func() ([]*corev1.ConfigMap, error) {
		return shopwatches.ChainOwnsConfigMap().List(t.Context(), s.GetClient(), chain)
	})

	chain.Spec.Secret = "other/tls"
	if got := shopwatches.ChainRefsSecret().InNamespace(s.namespace).Targets(chain); len(got) > 0 {
		t.Errorf("a name left the fixed namespace: %v", got)
	}
}

func TestWiringThatCannotWorkFailsAtSetUp(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	for want, c := range map[string]generatedController{
		"KioskRefsSecret needs both or neither of fixedNamespace=true on its marker and a call of InNamespace": shopwatches.KioskController(),
		"KioskNamedByNotice needs both or neither":                                                             s.kiosks().Watch(shopwatches.KioskNamedByNotice().InNamespace("ops")),
		`was given "", which cannot be`:                                                                        shopwatches.KioskController().Watch(shopwatches.KioskRefsSecret().InNamespace("")),
		`was given "ops\n", which cannot be`:                                                                   shopwatches.KioskController().Watch(shopwatches.KioskRefsSecret().InNamespace("ops\n")),
		"the cache that was given to In is nil":                                                                s.kiosks().Watch(shopwatches.KioskOwnsConfigMap().In(nil)),
		"it wakes each *v1.Booth":                                                                              s.kiosks().Watch(shopwatches.BoothRefsSecret()),
	} {
		wantError(t, c.Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)), want)
	}

	must(t, shopwatches.KioskController().Watch(shopwatches.KioskRefsSecret().InNamespace("uncached")).Complete(t.Context(), s.Manager, noting(s, shopwatches.Causes)))
	wantError(t, s.failure(), `the cache leaves out namespace "uncached"`)
}

// counted returns a controller's share of the metric, by kind and reason.
func counted(t *testing.T, controller string) map[string]float64 {
	t.Helper()
	families, err := metrics.Registry.Gather()
	must(t, err)
	counts := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			// Labels come sorted by name: controller, kind and reason.
			if labels := metric.GetLabel(); family.GetName() == "predicate_gen_events_total" && labels[0].GetValue() == controller {
				counts[labels[1].GetValue()+" "+labels[2].GetValue()] = metric.GetCounter().GetValue()
			}
		}
	}
	return counts
}

func TestEachDecisionIsCountedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	byName := shopwatches.NewMapping(&corev1.LimitRange{}, func(context.Context, client.Reader, *corev1.LimitRange) ([]client.ObjectKey, error) { return nil, nil })
	unlessHidden := predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetName() != "hidden" })
	b, err := s.kiosks().Watch(byName).Filter(unlessHidden).Builder(t.Context(), s.Manager)
	must(t, err)
	must(t, b.Named(s.namespace).Complete(noting(s, shopwatches.Causes)))
	s.run()

	kiosk := s.addKiosks("a")[0]
	patchStatus(t, kiosk, `{"state":"open"}`)
	patchStatus(t, kiosk, `{"state":"closed"}`)
	patch(t, kiosk, `{"spec":{"secret":"tls"}}`)
	must(t, kube.Client.Delete(t.Context(), kiosk))
	patch(t, create(t, &shopv1.Kiosk{ObjectMeta: s.meta("hidden")}), `{"spec":{"secret":"tls"}}`)
	create(t, &corev1.Secret{ObjectMeta: s.meta("hidden")})
	create(t, &corev1.LimitRange{ObjectMeta: s.meta("limits")})

	const want = "map[Kiosk changed:1 Kiosk deletion:1 Kiosk not-selected:2 Kiosk seen:1 Kiosk unchanged:2 LimitRange seen:1 Secret not-selected:1]"
	cluster.Eventually(t, func() error {
		if got := fmt.Sprint(counted(t, s.namespace)); got != want {
			return fmt.Errorf("counted %s, want %s", got, want)
		}
		return nil
	})
}
