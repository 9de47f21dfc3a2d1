package managers

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	shopwatches "example.com/widget-operator/test/managers/api/shop/v1/watches"
	wired "example.com/widget-operator/test/managers/wired/watches"
)

// notingWholeWatches returns a configuration that notes each watch of whole objects that has no label selector.
func notingWholeWatches(paths *lines) *rest.Config {
	config := rest.CopyConfig(kube.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if query := request.URL.Query(); query.Has("watch") && !query.Has("labelSelector") && !strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata") {
				paths.add(request.URL.Path)
			}
			return next.RoundTrip(request)
		})
	})
	return config
}

func TestTheNewRelationsUnderACachePlan(t *testing.T) {
	t.Parallel()
	var whole lines
	ctx, operators := t.Context(), kube.Namespace(t)
	planned := func(s *site, opts *manager.Options) { must(s, wired.ManagerCache().Apply(opts)) }
	s := newSite(t, notingWholeWatches(&whole), cachingAlso(operators), planned)
	secrets := wired.KioskRefsSecret().InNamespace(operators)
	must(t, wired.KioskController().Watch(secrets).Complete(ctx, s.Manager, noting(s, wired.Causes)))
	s.run()
	kiosk := create(t, &shopv1.Kiosk{ObjectMeta: s.meta("a"), Spec: shopv1.Spec{Secret: "tls"}})
	s.reconciled.await(t, "a: create Kiosk a")

	account, limits := &corev1.ServiceAccount{ObjectMeta: s.meta("clerk")}, &corev1.LimitRange{ObjectMeta: s.meta("limits")}
	account.Labels = map[string]string{kioskKey: "a"}
	must(t, wired.KioskOwnsLimitRange().SetOwner(kiosk, limits))
	create(t, account)
	create(t, limits)
	create(t, &corev1.ConfigMap{ObjectMeta: s.meta("notice"), Data: map[string]string{"kiosk": "a"}})
	create(t, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: operators, Name: "tls"}, StringData: map[string]string{"key": "1"}})
	for _, kind := range []string{"ServiceAccount", "LimitRange", "ConfigMap", "Secret"} {
		s.reconciled.await(t, "a: create "+kind)
	}
	patch(t, account, `{"automountServiceAccountToken":true}`)
	s.reconciled.await(t, "a: update ServiceAccount")

	if got, err := wired.KioskNamedByServiceAccount().List(ctx, s.GetClient(), kiosk); err != nil || len(got) != 1 || got[0].AutomountServiceAccountToken == nil {
		t.Errorf("List returned %v and %v", got, err)
	}
	if got, err := secrets.Get(ctx, s.GetClient(), kiosk); err != nil || len(got) != 1 || len(got[0].Data) != 1 {
		t.Errorf("Get returned %v and %v", got, err)
	}
	awaitListed(t, "notice", func() ([]*corev1.ConfigMap, error) {
		return wired.KioskNamedByConfigMap().List(ctx, s.GetClient(), kiosk)
	})
	awaitListed(t, "limits", func() ([]*corev1.LimitRange, error) {
		return wired.KioskOwnsLimitRange().List(ctx, s.GetClient(), kiosk)
	})
	patch(t, account, `{"metadata":{"labels":{"`+kioskKey+`":"b"}}}`)
	s.reconciled.await(t, "b: update ServiceAccount")

	whole.await(t, "configmaps")
	for _, narrowed := range []string{"serviceaccounts", "limitranges", "secrets"} {
		whole.want(t, 0, narrowed)
	}

	blind := newSite(t, kube.Config, planned)
	must(t, wired.KioskController().Watch(secrets).Complete(ctx, blind.Manager, noting(blind, wired.Causes)))
	wantError(t, blind.failure(), "the cache leaves out namespace")
}

func TestUnstructuredWatchesUnderACachePlan(t *testing.T) {
	t.Parallel()
	newSite(t, kube.Config, cachingUnstructured, func(s *site, opts *manager.Options) { must(s, shopwatches.ManagerCache().Apply(opts)) }).driveBooths(shopwatches.BoothController())
}

func TestAuditKnowsTheNewRelations(t *testing.T) {
	t.Parallel()
	operators := kube.Namespace(t)
	s := newSite(t, kube.Config, cachingAlso(operators), func(s *site, opts *manager.Options) { must(s, wired.ManagerCache().Apply(opts)) })
	secrets := wired.KioskRefsSecret().InNamespace(operators)
	kiosks := wired.KioskController().Watch(secrets).Audit(func(f wired.AuditFinding) { t.Error(f) })
	c, note := kiosks.Client(s.GetClient()), noting(s, wired.Causes)
	must(t, kiosks.Complete(t.Context(), s.Manager, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		kiosk := &shopv1.Kiosk{}
		getErr := c.Get(ctx, request.NamespacedName, kiosk)
		_, secretsErr := secrets.Get(ctx, c, kiosk)
		_, noticesErr := wired.KioskNamedByConfigMap().List(ctx, c, kiosk)
		_, limitsErr := wired.KioskOwnsLimitRange().List(ctx, c, kiosk)
		result, _ := note.Reconcile(ctx, request)
		return result, errors.Join(getErr, secretsErr, noticesErr, limitsErr)
	})))
	s.run()
	kiosk := create(t, &shopv1.Kiosk{ObjectMeta: s.meta("a"), Spec: shopv1.Spec{Secret: "tls"}})
	limits := &corev1.LimitRange{ObjectMeta: s.meta("limits")}
	must(t, wired.KioskOwnsLimitRange().SetOwner(kiosk, limits))
	s.reconciled.await(t, "a: create Kiosk")
	for kind, obj := range map[string]client.Object{
		"Secret":     &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: operators, Name: "tls"}},
		"ConfigMap":  &corev1.ConfigMap{ObjectMeta: s.meta("notice"), Data: map[string]string{"kiosk": "a"}},
		"LimitRange": limits,
	} {
		create(t, obj)
		s.reconciled.await(t, "a: create "+kind)
		awaitVerdicts(t, kiosks.AuditSummary)
		repeatUntilWoken(t, kiosks.AuditSummary, kiosks.Auditor().States, kind, func(value string) { patch(t, obj, `{"metadata":{"labels":{"edited":"`+value+`"}}}`) })
	}
	// The Secret is in another namespace, and still a target.
	awaitSummary(t, kiosks.AuditSummary, "named at spec.secret: 1 Woken")
}

func TestAuditOfUnstructuredWatches(t *testing.T) {
	t.Parallel()
	s, booths := newSite(t, kube.Config, cachingUnstructured), shopwatches.BoothController().Audit(func(f shopwatches.AuditFinding) { t.Error(f) })
	c := booths.Reader(s.GetAPIReader())
	must(t, booths.Complete(t.Context(), s.Manager, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		defer s.reconciled.add(request.Name)
		// These reads are typed, and the watches are not.
		booth := &shopv1.Booth{}
		return reconcile.Result{}, errors.Join(c.Get(ctx, request.NamespacedName, booth), client.IgnoreNotFound(c.Get(ctx, request.NamespacedName, &corev1.Service{})))
	})))
	s.run()
	service := newService(s.meta("a"))
	service.Labels = map[string]string{"shop.example.org/booth": "a"}
	create(t, service)
	create(t, &shopv1.Booth{ObjectMeta: s.meta("a")})
	s.reconciled.await(t, "a")
	awaitVerdicts(t, booths.AuditSummary)
	repeatUntilWoken(t, booths.AuditSummary, booths.Auditor().States, "Service", func(value string) { patch(t, service, `{"metadata":{"labels":{"edited":"`+value+`"}}}`) })
}

func TestAuditFindsWhatASecondCacheHides(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	second, err := cache.New(kube.Config, cache.Options{
		Scheme: kube.Scheme, DefaultNamespaces: map[string]cache.Config{s.namespace: {}}, DefaultLabelSelector: labels.SelectorFromSet(labels.Set{"ours": "true"}),
	})
	must(t, err, s.Add(second))
	var findings lines
	kiosks := wired.KioskController().Watch(wired.KioskRefsSecret().InNamespace(s.namespace).In(second)).
		Audit(func(f wired.AuditFinding) { findings.add(f.String()) })
	c, live := kiosks.Client(s.GetClient()), kiosks.Reader(kube.Client)
	must(t, kiosks.Complete(t.Context(), s.Manager, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		defer s.reconciled.add(request.Name)
		kiosk, secret := &shopv1.Kiosk{}, &corev1.Secret{}
		if err := errors.Join(c.Get(ctx, request.NamespacedName, kiosk), live.Get(ctx, request.NamespacedName, secret)); err != nil {
			return reconcile.Result{}, err
		}
		kiosk.Status.State = string(secret.Data["key"])
		return reconcile.Result{}, c.Status().Update(ctx, kiosk)
	})))
	// The first shows that the cache is of the manager's cluster.
	create(t, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "shown", Labels: map[string]string{"ours": "true"}}})
	hidden := create(t, &corev1.Secret{ObjectMeta: s.meta("a")})
	create(t, &shopv1.Kiosk{ObjectMeta: s.meta("a"), Spec: shopv1.Spec{Secret: "a"}})
	s.run()
	s.reconciled.await(t, "a")
	awaitVerdicts(t, kiosks.AuditSummary)
	patch(t, hidden, `{"stringData":{"key":"new"}}`)
	findings.await(t, "/a changed (data)")
	awaitState(t, kiosks.Auditor().States, "Secret", "Lost")
}
