package ownership

import (
	"context"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	shop "example.com/widget-operator/test/managers/api/shop/v1/watches"
	mixed "example.com/widget-operator/test/managers/mixed/watches"
	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

var dropFinalizers = client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// runTenant runs a controller that watches the ConfigMaps of Tenants in the second cache, and returns a Tenant that it has reconciled.
func (c *twoClusters) runTenant() *tenancyv1.Tenant {
	must(c.T, builder.ControllerManagedBy(c.mgr).For(&tenancyv1.Tenant{}).
		WatchesRawSource(watches.TenantOwnsConfigMap().In(c.remote.GetCache()).Source(c.mgr.GetCache())).
		Complete(reconcile.Func(func(_ context.Context, request reconcile.Request) (reconcile.Result, error) {
			c.causes.Store(request.Name, true)
			return reconcile.Result{}, nil
		})))
	must(c.T, c.mgr.Add(c.remote))
	cluster.Run(c.T, c.mgr)
	tenant := &tenancyv1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "a", Finalizers: []string{"shop.example.org/children"}}}
	must(c.T, home.Client.Create(c.Context(), tenant))
	c.await("a")
	return tenant
}

func TestCleanupWithoutInSparesTheRemoteChildOfALiveOwner(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	tenant, plain := c.runTenant(), watches.TenantOwnsConfigMap()
	child := createOwned(t, plain, tenant, &corev1.ConfigMap{ObjectMeta: meta(env.Namespace(t), "child")})
	// A normalizer stamps an owner that has only left the cache.
	stamped := tenant.DeepCopy()
	stamped.DeletionTimestamp = new(metav1.Now())
	for _, owner := range []*tenancyv1.Tenant{tenant, stamped} {
		_, err := plain.Cleanup(t.Context(), env.Client, env.Client, owner)
		wantError(t, err, "call OwnerIn")
		wantAlive(t, child)
	}

	must(t, home.Client.Delete(t.Context(), tenant))
	awaitCleanup(t, plain.OwnerIn(home.Client), env.Client, env.Client, tenant)
	wantGone(t, child)
}

func TestASecondCacheOfTheSameClusterNeedsOnlyIn(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, home.Config)
	ctx, tenant, plain := t.Context(), c.runTenant(), watches.TenantOwnsConfigMap()
	children, child := plain.In(c.remote.GetCache()), &corev1.ConfigMap{ObjectMeta: meta(c.namespace, "child")}
	if must(t, children.SetOwner(tenant, child)); len(child.OwnerReferences) != 1 {
		t.Errorf("the child has the owners %v", child.OwnerReferences)
	}
	c.causes.Clear()
	must(t, home.Client.Create(ctx, child))
	c.await("a")

	must(t, home.Client.Delete(ctx, tenant))
	awaitCleanup(t, children, home.Client, home.Client, tenant)
	if err := home.Client.Get(ctx, client.ObjectKeyFromObject(child), child); !apierrors.IsNotFound(err) {
		t.Errorf("reading the child: got %v, want NotFound", err)
	}
	// A reconcile may read the owner from the cache after its finalizer has gone.
	must(t, home.Client.Patch(ctx, tenant, dropFinalizers))
	awaitCleanup(t, plain, home.Client, home.Client, tenant)
	awaitCleanup(t, children, home.Client, home.Client, tenant)
}

// clientThatMay returns a client that has some verbs on one resource, and no other right.
func clientThatMay(t *testing.T, in *cluster.Cluster, resource string, verbs ...string) client.Client {
	config := in.User(t, rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{resource}, Verbs: verbs})
	limited, err := client.New(config, client.Options{Scheme: in.Scheme})
	must(t, err)
	return limited
}

func TestCleanupNeverAbandonsANamespaceInAnotherCluster(t *testing.T) {
	t.Parallel()
	onlyNamespaces, onlyDepots := clientThatMay(t, env, "namespaces", "list", "patch", "delete"), clientThatMay(t, home, "depots", "get")
	for name, test := range map[string]struct {
		live, owners client.Client
		isGone       bool
		failure      string
	}{
		"a right is missing in each cluster": {live: onlyNamespaces, owners: onlyDepots, failure: "forbidden"},
		"a right is missing at home":         {live: env.Client, owners: onlyDepots},
		"a right is missing in the other":    {live: onlyNamespaces, owners: home.Client},
		"the owner is gone":                  {live: env.Client, owners: home.Client, isGone: true},
		"it is gone, and a right is missing": {live: env.Client, owners: onlyDepots, isGone: true, failure: "forbidden"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, namespace := t.Context(), &corev1.Namespace{ObjectMeta: meta("", env.Namespace(t))}
			must(t, home.Client.Create(ctx, namespace.DeepCopy()))
			depot := &shopv1.Depot{ObjectMeta: meta(namespace.Name, "a")}
			if !test.isGone {
				depot.Finalizers = []string{"shop.example.org/children"}
			}
			must(t, home.Client.Create(ctx, depot))
			edit(t, namespace, func() { must(t, shop.DepotOwnsNamespace().SetOwner(depot, namespace)) })
			must(t, home.Client.Delete(ctx, depot))

			_, err := shop.DepotOwnsNamespace().OwnerIn(test.owners).Cleanup(ctx, test.live, test.live, depot)
			if test.failure != "" {
				if wantError(t, err, test.failure); len(wantAlive(t, namespace).Annotations) == 0 {
					t.Error("the Namespace has lost its record")
				}
				return
			}
			must(t, err)
			if stored, err := reread(t, namespace); err == nil && stored.DeletionTimestamp == nil {
				t.Error("the Namespace was not deleted")
			}
		})
	}
}

func TestOneRelationInTwoClusters(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	secrets, there := shop.DepotRefsSecret(), c.remote.GetCache()
	c.run(only(secrets.In(there), secrets, shop.DepotReadsResourceQuota().In(there)))
	c.addDepot("a")
	c.addDepot("b")
	create(t, &corev1.Secret{ObjectMeta: meta(c.namespace, "a")})
	must(t, home.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: meta(c.namespace, "b")}))
	c.await("a: create Secret a")
	c.await("b: create Secret b")
}

func TestAFilterOfANamedByInAnotherCluster(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	unless := func(name string) predicate.Predicate {
		return predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetName() != name })
	}
	there := c.remote.GetCache()
	c.run(only(shop.DepotNamedByLimitRange().Filter(unless("before")).In(there).Filter(unless("after")), shop.DepotReadsResourceQuota().In(there)))
	c.addDepot("a")
	for _, name := range []string{"before", "after", "shown"} {
		create(t, &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: name, Labels: map[string]string{"shop.example.org/depot": "a"}}})
	}
	c.await("a: create LimitRange shown")
	for _, name := range []string{"before", "after"} {
		if _, passed := c.causes.Load("a: create LimitRange " + name); passed {
			t.Errorf("the filter passed %q", name)
		}
	}
}

func TestMetadataInAnotherClusterAndBodiesFromItsClient(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	ctx, there := t.Context(), c.remote.GetCache()
	secrets, settings := mixed.DepotRefsSecret().In(there), mixed.DepotSelectsConfigMap().In(there)
	must(t, mixed.DepotController().Watch(secrets, settings).Complete(ctx, c.mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		for _, cause := range mixed.Causes(ctx) {
			c.causes.Store(request.Name+": "+strings.ReplaceAll(cause.String(), c.namespace+"/", ""), true)
		}
		return reconcile.Result{}, nil
	})))
	must(t, c.mgr.Add(c.remote))
	cluster.Run(t, c.mgr)
	depot, named := c.addDepot("a"), meta(c.namespace, "a")
	named.Labels = depot.Spec.Selector
	secret := create(t, &corev1.Secret{ObjectMeta: named, StringData: map[string]string{"key": "1"}})
	setting := create(t, &corev1.ConfigMap{ObjectMeta: named, Data: map[string]string{"key": "1"}})
	c.await("a: create Secret a")
	c.await("a: create ConfigMap a")

	for _, reader := range []client.Reader{c.remote.GetClient(), c.remote.GetAPIReader()} {
		gotSecrets, err := secrets.Get(ctx, reader, depot)
		wantOne[*corev1.Secret](t, secret)(gotSecrets, err)
		gotSettings, err := settings.List(ctx, reader, depot)
		if wantOne[*corev1.ConfigMap](t, setting)(gotSettings, err); !t.Failed() && len(gotSecrets[0].Data)+len(gotSettings[0].Data) != 2 {
			t.Errorf("got %v and %v, which are not whole", gotSecrets, gotSettings)
		}
	}
	for _, kind := range []string{"Secret", "ConfigMap"} {
		loose := &unstructured.Unstructured{}
		loose.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
		if err := there.Get(ctx, client.ObjectKeyFromObject(secret), loose); !errors.As(err, new(*cache.ErrResourceNotCached)) {
			t.Errorf("an informer holds each whole %s: %v", kind, err)
		}
	}

	// The wrong cluster has no such objects at first, and then others of the same names.
	refused := func(reader client.Reader, want string) {
		t.Helper()
		listed := make(chan error)
		go func() {
			_, err := settings.List(ctx, reader, depot)
			listed <- err
		}()
		_, err := secrets.Get(ctx, reader, depot)
		wantError(t, err, want)
		wantError(t, <-listed, want)
	}
	refused(nil, "the reader is nil")
	refused(home.Client, "pass the client of that cache's cluster")
	must(t, errors.Join(home.Client.Create(ctx, &corev1.Secret{ObjectMeta: named}), home.Client.Create(ctx, &corev1.ConfigMap{ObjectMeta: named})))
	refused(home.Client, "pass the client of that cache's cluster")

	// The cache may still hold what the API server has deleted.
	must(t, errors.Join(env.Client.Delete(ctx, secret), env.Client.Delete(ctx, setting)))
	cluster.Eventually(t, func() error {
		gotSecrets, getErr := secrets.Get(ctx, env.Client, depot)
		gotSettings, listErr := settings.List(ctx, env.Client, depot)
		if len(gotSecrets)+len(gotSettings) > 0 {
			t.Errorf("after their deletion, got %v and %v", gotSecrets, gotSettings)
		}
		return errors.Join(getErr, listErr)
	})
}
