package managers

import (
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	shop "example.com/widget-operator/test/managers/api/shop/v1/watches"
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
	newSite(t, kube.Config, cachingUnstructured, func(s *site, opts *manager.Options) { must(s, shop.ManagerCache().Apply(opts)) }).driveBooths()
}
