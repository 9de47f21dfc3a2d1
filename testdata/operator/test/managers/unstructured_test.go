package managers

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	shopwatches "example.com/widget-operator/test/managers/api/shop/v1/watches"
)

func cachingUnstructured(_ *site, opts *manager.Options) {
	opts.Client.Cache = &client.CacheOptions{Unstructured: true}
}

// failingWithoutAnInformer makes a read tell whether its kind is watched in its form.
func failingWithoutAnInformer(_ *site, opts *manager.Options) {
	opts.Cache.ReaderFailOnMissingInformer = true
}

func TestUnstructuredWatchesStartNoTypedInformer(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config, cachingUnstructured, failingWithoutAnInformer)
	s.driveBooths(shopwatches.BoothController())
	for _, typed := range []client.Object{&shopv1.Booth{}, &corev1.ConfigMap{}, &corev1.Secret{}, &corev1.ServiceAccount{}, &corev1.Service{}, &corev1.LimitRange{}} {
		if err := s.GetCache().Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "a"}, typed); !errors.As(err, new(*cache.ErrResourceNotCached)) {
			t.Errorf("an informer holds %T: %v", typed, err)
		}
	}
}

// driveBooths runs a controller of Booths, and takes each of its watches and reads through a change.
func (s *site) driveBooths(booths *shopwatches.AuditedController[*shopv1.Booth]) {
	ctx := s.Context()
	c, note := booths.Client(s.GetClient()), noting(s, shopwatches.Causes)
	must(s, booths.Complete(ctx, s.Manager, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		var limits corev1.LimitRange
		if err := c.Get(ctx, request.NamespacedName, &limits); client.IgnoreNotFound(err) != nil {
			return reconcile.Result{}, err
		}
		s.reconciled.add("read " + limits.Name + ".")
		return note.Reconcile(ctx, request)
	})))
	s.run()
	booth := create(s, &shopv1.Booth{ObjectMeta: s.meta("a"), Spec: shopv1.Spec{Selector: map[string]string{"app": "a"}}})
	s.reconciled.await(s, "a: create Booth a")
	patchStatus(s, booth, `{"state":"open"}`)
	patch(s, booth, `{"spec":{"secret":"tls"}}`)
	s.reconciled.await(s, "a: update Booth a (spec.secret)")
	s.reconciled.want(s, 1, "update Booth")

	child, account, service := &corev1.ConfigMap{ObjectMeta: s.meta("child")}, &corev1.ServiceAccount{ObjectMeta: s.meta("clerk")}, newService(s.meta("till"))
	account.Labels, service.Labels = booth.Spec.Selector, map[string]string{"shop.example.org/booth": "a"}
	must(s, shopwatches.BoothOwnsConfigMap().SetOwner(booth, child))
	secret := &corev1.Secret{ObjectMeta: s.meta("tls")}
	for cause, obj := range map[string]client.Object{
		"ConfigMap child": child, "Secret tls": secret, "ServiceAccount clerk": account, "Service till": service, "LimitRange a": &corev1.LimitRange{ObjectMeta: s.meta("a")},
	} {
		create(s, obj)
		s.reconciled.await(s, "a: create "+cause)
	}
	s.reconciled.await(s, "read a.")
	patch(s, secret, `{"metadata":{"labels":{"unwatched":"1"}}}`)
	patch(s, secret, `{"stringData":{"key":"1"}}`)
	s.reconciled.await(s, "a: update Secret tls (data)")
	s.reconciled.want(s, 1, "update Secret")

	reader := s.GetClient()
	awaitListed(s, "child", func() ([]*corev1.ConfigMap, error) { return shopwatches.BoothOwnsConfigMap().List(ctx, reader, booth) })
	awaitListed(s, "tls", func() ([]*corev1.Secret, error) { return shopwatches.BoothRefsSecret().Get(ctx, reader, booth) })
	awaitListed(s, "clerk", func() ([]*corev1.ServiceAccount, error) {
		return shopwatches.BoothSelectsServiceAccount().List(ctx, reader, booth)
	})
	awaitListed(s, "till", func() ([]*corev1.Service, error) { return shopwatches.BoothNamedByService().List(ctx, reader, booth) })
	awaitListed(s, "a", func() ([]*shopv1.Booth, error) { return shopwatches.BoothBySecret().List(ctx, reader, "tls") })
	awaitListed(s, "a", func() ([]*shopv1.Booth, error) {
		return shopwatches.BoothSelectsServiceAccount().Referrers(ctx, reader, account)
	})
	awaitListed(s, "a", func() ([]*shopv1.Booth, error) {
		return shopwatches.BoothRefsSecret().Referrers(ctx, reader, client.ObjectKeyFromObject(secret))
	})

	// A paused Booth is not reconciled for its child. The other's child comes later in the same watch.
	patch(s, booth, `{"spec":{"paused":true}}`)
	s.reconciled.await(s, "a: update Booth a (spec.paused)")
	patch(s, child, `{"data":{"key":"1"}}`)
	others := &corev1.ConfigMap{ObjectMeta: s.meta("others")}
	must(s, shopwatches.BoothOwnsConfigMap().SetOwner(create(s, &shopv1.Booth{ObjectMeta: s.meta("b")}), others))
	create(s, others)
	s.reconciled.await(s, "b: create ConfigMap others")
	s.reconciled.want(s, 0, "a: update ConfigMap")

	must(s, kube.Client.Delete(ctx, booth))
	_, err := shopwatches.BoothOwnsConfigMap().Cleanup(ctx, s.GetCache(), reader, booth)
	wantError(s, err, "answers from a cache")
	if done, err := shopwatches.BoothOwnsConfigMap().Cleanup(ctx, s.GetAPIReader(), reader, booth); !done || err != nil {
		s.Errorf("Cleanup returned %t and %v", done, err)
	}
	awaitListed(s, "", func() ([]*corev1.ConfigMap, error) { return shopwatches.BoothOwnsConfigMap().List(ctx, reader, booth) })
}

func TestAnUnstructuredListSaysWhichReaderItNeeds(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	_, err := shopwatches.BoothOwnsConfigMap().List(t.Context(), s.GetClient(), &shopv1.Booth{ObjectMeta: s.meta("a")})
	wantError(t, err, "or with unstructured=true its cache")
}
