package ownership

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlcluster "sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	shopv1 "example.com/widget-operator/test/managers/api/shop/v1"
	shop "example.com/widget-operator/test/managers/api/shop/v1/watches"
)

// In these tests the owners are in home. Their children are in env, which has a garbage collector, and the CRD of Depots too.

func shopCRD(plural string) string {
	return "../managers/crd/shop.example.org_" + plural + ".yaml"
}

// twoClusters is a manager in home and a cache of env, each for a namespace of the same name.
type twoClusters struct {
	*testing.T
	mgr       manager.Manager
	remote    ctrlcluster.Cluster
	namespace string
	causes    sync.Map
}

func newTwoClusters(t *testing.T, remote *rest.Config, adjust ...func(*manager.Options)) *twoClusters {
	c := &twoClusters{T: t, namespace: env.Namespace(t)}
	must(t, home.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: meta("", c.namespace)}))
	narrow := func() cache.Options {
		return cache.Options{DefaultNamespaces: map[string]cache.Config{c.namespace: {}}, ReaderFailOnMissingInformer: true}
	}
	options := manager.Options{Cache: narrow()}
	for _, change := range adjust {
		change(&options)
	}
	c.mgr = home.NewManager(t, home.Config, options)
	var err error
	c.remote, err = ctrlcluster.New(remote, func(o *ctrlcluster.Options) { o.Scheme, o.Cache = env.Scheme, narrow() })
	must(t, err)
	return c
}

// depots returns the controller of Depots, with every relation in the other cluster.
func (c *twoClusters) depots() *shop.AuditedController[*shopv1.Depot] {
	there := c.remote.GetCache()
	return shop.DepotController().Watch(
		shop.DepotOwnsConfigMap().In(there), shop.DepotOwnsNamespace().In(there), shop.DepotOwnsDepot().In(there), shop.DepotOwnsService().In(there),
		shop.DepotRefsSecret().In(there), shop.DepotRefsPermit().In(there), shop.DepotSelectsServiceAccount().In(there),
		shop.DepotNamedByLimitRange().In(there), shop.DepotReadsResourceQuota().In(there),
	)
}

// only returns the controller of Depots with no other relations than these.
func only(relations ...shop.Relation) *shop.AuditedController[*shopv1.Depot] {
	return shop.DepotController().Without(
		shop.DepotOwnsConfigMap(), shop.DepotOwnsNamespace(), shop.DepotOwnsDepot(), shop.DepotOwnsService(), shop.DepotRefsSecret(),
		shop.DepotRefsPermit(), shop.DepotSelectsServiceAccount(), shop.DepotNamedByLimitRange(), shop.DepotReadsResourceQuota(),
	).Watch(relations...)
}

// complete gives a controller a reconciler that reads a ResourceQuota in the other cluster, and notes its causes.
func (c *twoClusters) complete(depots *shop.AuditedController[*shopv1.Depot]) {
	reader := depots.Client(c.remote.GetClient())
	must(c.T, depots.Complete(c.Context(), c.mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		err := reader.Get(ctx, request.NamespacedName, &corev1.ResourceQuota{})
		for _, cause := range shop.Causes(ctx) {
			c.causes.Store(request.Name+": "+strings.ReplaceAll(cause.String(), c.namespace+"/", ""), true)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	})))
}

func (c *twoClusters) run(depots *shop.AuditedController[*shopv1.Depot]) {
	c.complete(depots)
	must(c.T, c.mgr.Add(c.remote))
	cluster.Run(c.T, c.mgr)
}

func (c *twoClusters) await(cause string) {
	c.Helper()
	cluster.Eventually(c.T, func() error {
		if _, ok := c.causes.Load(cause); !ok {
			return errors.New("no reconcile had the cause " + cause)
		}
		return nil
	})
}

func (c *twoClusters) addDepot(name string) *shopv1.Depot {
	depot := &shopv1.Depot{ObjectMeta: meta(c.namespace, name), Spec: shopv1.Spec{Secret: name, Selector: map[string]string{"app": name}}}
	depot.Finalizers = []string{"shop.example.org/children"}
	must(c.T, home.Client.Create(c.Context(), depot))
	c.await(name + ": create Depot " + name)
	return depot
}

func addChild[C client.Object](t *testing.T, relation shop.Ownership[*shopv1.Depot, C], depot *shopv1.Depot, child C) C {
	t.Helper()
	must(t, relation.SetOwner(depot, child))
	return create(t, child)
}

func wantOne[O client.Object](t *testing.T, want client.Object) func([]O, error) {
	return func(got []O, err error) {
		t.Helper()
		if err != nil || len(got) != 1 || got[0].GetUID() != want.GetUID() {
			t.Errorf("got %v and %v, want only %T %s", got, err, want, want.GetName())
		}
	}
}

// awaitCleanup repeats Cleanup as a finalizer does, since with In it is done only when that cache has caught up.
func awaitCleanup[O, C client.Object](t *testing.T, relation shop.Ownership[O, C], live client.Reader, writer client.Writer, owner O) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if done, err := relation.Cleanup(t.Context(), live, writer, owner); !done || err != nil {
			return errors.Join(errors.New("the cleanup is not done"), err)
		}
		return nil
	})
}

func TestEveryRelationInAnotherCluster(t *testing.T) {
	t.Parallel()
	newTwoClusters(t, env.Config).driveEveryRelation()
}

func TestEveryRelationInAnotherClusterUnderACachePlan(t *testing.T) {
	t.Parallel()
	newTwoClusters(t, env.Config, func(o *manager.Options) { must(t, shop.ManagerCache().Apply(o)) }).driveEveryRelation()
}

func (c *twoClusters) driveEveryRelation() {
	t, ctx, there := c.T, c.Context(), c.remote.GetCache()
	byName := shop.NewMapping(&corev1.PodTemplate{}, func(ctx context.Context, reader client.Reader, template *corev1.PodTemplate) ([]types.NamespacedName, error) {
		key := client.ObjectKeyFromObject(template)
		return []types.NamespacedName{key}, reader.Get(ctx, key, &shopv1.Depot{})
	})
	c.run(c.depots().Watch(byName.In(there).Reads(&shopv1.Depot{})))
	depot, named := c.addDepot("a"), meta(c.namespace, "a")

	child := addChild(t, shop.DepotOwnsConfigMap(), depot, &corev1.ConfigMap{ObjectMeta: named})
	service := &corev1.Service{ObjectMeta: named, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "shop.example.org"}}
	service.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(child, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
	account, limits, secret := &corev1.ServiceAccount{ObjectMeta: named}, &corev1.LimitRange{ObjectMeta: named}, &corev1.Secret{ObjectMeta: named}
	account.Labels, limits.Labels = depot.Spec.Selector, map[string]string{"shop.example.org/depot": "a"}
	c.await("a: create ConfigMap a")
	for kind, obj := range map[string]client.Object{
		"Service": service, "Secret": secret, "ServiceAccount": account, "LimitRange": limits, "ResourceQuota": &corev1.ResourceQuota{ObjectMeta: named},
		"PodTemplate": &corev1.PodTemplate{ObjectMeta: named, Template: newDeployment(c.namespace).Spec.Template},
	} {
		create(t, obj)
		c.await("a: create " + kind + " a")
	}
	edit(t, child, func() { child.Data = map[string]string{"key": "1"} })
	c.await("a: update ConfigMap a (data)")

	// The manager's client is passed, and the other cluster answers.
	local := c.mgr.GetClient()
	wantOne[*corev1.ConfigMap](t, child)(shop.DepotOwnsConfigMap().In(there).List(ctx, local, depot))
	wantOne[*corev1.Service](t, service)(shop.DepotOwnsService().In(there).List(ctx, local, depot))
	wantOne[*corev1.Secret](t, secret)(shop.DepotRefsSecret().In(there).Get(ctx, local, depot))
	wantOne[*corev1.ServiceAccount](t, account)(shop.DepotSelectsServiceAccount().In(there).List(ctx, local, depot))
	wantOne[*corev1.LimitRange](t, limits)(shop.DepotNamedByLimitRange().In(there).List(ctx, local, depot))
	wantOne[*shopv1.Depot](t, depot)(shop.DepotRefsSecret().In(there).Referrers(ctx, local, client.ObjectKeyFromObject(secret)))

	for _, kind := range strings.Fields("ConfigMap Namespace Service Secret ServiceAccount LimitRange ResourceQuota PodTemplate") {
		gvk := corev1.SchemeGroupVersion.WithKind(kind)
		typed, err := env.Scheme.New(gvk)
		must(t, err)
		partial := &metav1.PartialObjectMetadata{}
		partial.SetGroupVersionKind(gvk)
		for _, form := range []client.Object{typed.(client.Object), partial} {
			if err := c.mgr.GetCache().Get(ctx, client.ObjectKeyFromObject(child), form); !errors.As(err, new(*cache.ErrResourceNotCached)) {
				t.Errorf("the manager's own cache has an informer for %s as %T: %v", kind, form, err)
			}
		}
	}
}

func TestTheOtherGarbageCollectorLeavesARecordedChild(t *testing.T) {
	t.Parallel()
	env.RequireControllerManager(t)
	c := newTwoClusters(t, env.Config)
	c.run(c.depots())
	depot := c.addDepot("a")
	recorded := addChild(t, shop.DepotOwnsConfigMap(), depot, &corev1.ConfigMap{ObjectMeta: meta(c.namespace, "recorded")})

	referring := &corev1.ConfigMap{ObjectMeta: meta(c.namespace, "referring")}
	referring.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(depot, shopv1.GroupVersion.WithKind("Depot"))}
	awaitGone(t, create(t, referring))
	wantAlive(t, recorded)
}

func TestCleanupAcrossClusters(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	c.run(c.depots())
	ctx, depot, other := t.Context(), c.addDepot("a"), c.addDepot("b")
	live, writer := c.remote.GetAPIReader(), c.remote.GetClient()
	plain := shop.DepotOwnsConfigMap()
	children := plain.In(c.remote.GetCache()).OwnerIn(c.mgr.GetAPIReader())
	child := addChild(t, plain, depot, &corev1.ConfigMap{ObjectMeta: meta(c.namespace, "child")})
	others := addChild(t, plain, other, &corev1.ConfigMap{ObjectMeta: meta(c.namespace, "others")})
	c.await("b: create ConfigMap others")
	refused := func(relation shop.Ownership[*shopv1.Depot, *corev1.ConfigMap], live client.Reader, owner *shopv1.Depot, want string) {
		t.Helper()
		if done, err := relation.Cleanup(ctx, live, writer, owner); done || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Cleanup returned %t and %v, want an error with %q", done, err, want)
		}
		wantAlive(t, child)
	}

	// The owner lives. The other cluster lacks it, and later has another of its name. A normalizer may have stamped it.
	stamped := depot.DeepCopy()
	stamped.DeletionTimestamp = new(metav1.Now())
	refused(plain, live, stamped, "call OwnerIn")
	refused(plain.In(c.remote.GetCache()), live, stamped, "call OwnerIn")
	refused(children, live, stamped, "it is not being deleted")
	namesake := addChild(t, shop.DepotOwnsDepot(), depot, &shopv1.Depot{ObjectMeta: meta(c.namespace, "a")})
	refused(plain, live, stamped, "call OwnerIn")
	refused(children.OwnerIn(c.mgr.GetClient()), live, &shopv1.Depot{ObjectMeta: meta(c.namespace, "uncached")}, "answers from a cache")

	must(t, home.Client.Delete(ctx, depot))
	refused(children, c.mgr.GetAPIReader(), depot, "pass the reader and the client of that cache's cluster")
	awaitCleanup(t, children, live, writer, depot)
	wantGone(t, child)
	wantAlive(t, others)

	// Neither of these is the owner, or holds it, whatever their names.
	namespace := &corev1.Namespace{ObjectMeta: meta("", c.namespace)}
	edit(t, namespace, func() { must(t, shop.DepotOwnsNamespace().SetOwner(depot, namespace)) })
	_, err := shop.DepotOwnsDepot().OwnerIn(c.mgr.GetAPIReader()).Cleanup(ctx, live, writer, depot)
	must(t, err)
	wantGone(t, namesake)
	_, err = shop.DepotOwnsNamespace().OwnerIn(c.mgr.GetAPIReader()).Cleanup(ctx, live, writer, depot)
	must(t, err)
	if stored, err := reread(t, namespace); err == nil && stored.DeletionTimestamp == nil {
		t.Error("the other cluster's Namespace was not deleted")
	}
}

func TestARecordedNamespaceThatHoldsItsOwnerIsReleased(t *testing.T) {
	t.Parallel()
	depot := create(t, &shopv1.Depot{ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace(t), Name: "a", Finalizers: []string{"shop.example.org/children"}}})
	namespace := &corev1.Namespace{ObjectMeta: meta("", depot.Namespace)}
	edit(t, namespace, func() { must(t, shop.DepotOwnsNamespace().SetOwner(depot, namespace)) })
	must(t, env.Client.Delete(t.Context(), depot))
	if done, err := shop.DepotOwnsNamespace().OwnerIn(env.Client).Cleanup(t.Context(), env.Client, env.Client, depot); !done || err != nil {
		t.Errorf("Cleanup returned %t and %v", done, err)
	}
	wantAlive(t, namespace)
}

func TestOrphaningIsSeenInTheOwnersCluster(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	c.run(c.depots())
	depot := c.addDepot("a")
	child := addChild(t, shop.DepotOwnsConfigMap(), depot, &corev1.ConfigMap{ObjectMeta: meta(c.namespace, "child")})
	must(t, home.Client.Delete(t.Context(), depot, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	must(t, home.Client.Patch(t.Context(), depot.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
	c.await("a: delete Depot a")

	children := shop.DepotOwnsConfigMap().In(c.remote.GetCache()).OwnerIn(c.mgr.GetAPIReader())
	awaitCleanup(t, children, c.remote.GetAPIReader(), c.remote.GetClient(), depot)
	if stored := wantAlive(t, child); len(stored.Annotations) > 0 {
		t.Errorf("the child still has %v", stored.Annotations)
	}
}

func TestAnOptionalKindThatOnlyTheOtherClusterGets(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	// A second controller looks for the same kind at home, and never finds it.
	c.complete(c.depots().Named("home").Without(shop.DepotRefsPermit()).Watch(shop.DepotRefsPermit()))
	c.run(c.depots())
	depot, permits := c.addDepot("a"), shop.DepotRefsPermit().In(c.remote.GetCache())
	if got, err := permits.Get(t.Context(), nil, depot); len(got) > 0 || err != nil {
		t.Errorf("without the CRD, Get returned %v and %v", got, err)
	}

	_, err := envtest.InstallCRDs(env.Config, envtest.CRDInstallOptions{Paths: []string{shopCRD("permits")}, ErrorIfPathMissing: true, MaxTime: time.Minute})
	must(t, err)
	permit := &shopv1.Permit{ObjectMeta: meta(c.namespace, "a")}
	cluster.Eventually(t, func() error { return env.Client.Create(t.Context(), permit) })
	c.await("a: create Permit a")
	wantOne[*shopv1.Permit](t, permit)(permits.Get(t.Context(), nil, depot))
}

func TestARemoteCacheThatCannotSyncEndsTheManager(t *testing.T) {
	t.Parallel()
	withoutSecrets := env.User(t)
	for name, remote := range map[string]struct {
		config  *rest.Config
		isAdded bool
		want    string
	}{
		"a missing right": {withoutSecrets, true, "the cache of Secret; check that the operator's role may list and watch that kind"},
		"never started":   {env.Config, false, "that a cache of your own was added to the manager"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newTwoClusters(t, remote.config, func(o *manager.Options) { o.Controller.CacheSyncTimeout = 10 * time.Second })
			// Only the Secrets are left to wait for: the manager syncs this informer before the controller's time starts.
			_, err := c.mgr.GetCache().GetInformer(t.Context(), &shopv1.Depot{})
			must(t, err)
			_, err = c.remote.GetRESTMapper().RESTMapping(schema.GroupKind{Kind: "Secret"}, "v1")
			must(t, err)
			secrets := shop.DepotRefsSecret().In(c.remote.GetCache())
			if c.complete(only(secrets)); remote.isAdded {
				must(t, c.mgr.Add(c.remote))
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if got := fmt.Sprint(c.mgr.Start(ctx)); !strings.Contains(got, "failed to wait for depot caches to sync") || !strings.Contains(got, remote.want) {
				t.Errorf("the manager ended with %s, want %q", got, remote.want)
			}
		})
	}
}

func TestAuditLeavesAnotherClusterAlone(t *testing.T) {
	t.Parallel()
	c := newTwoClusters(t, env.Config)
	depots := c.depots().Audit(func(f shop.AuditFinding) { t.Error(f) })
	local, remote := depots.Client(c.mgr.GetClient()), depots.Client(c.remote.GetClient())
	must(t, depots.Complete(t.Context(), c.mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		err := errors.Join(local.Get(ctx, request.NamespacedName, &shopv1.Depot{}), remote.Get(ctx, request.NamespacedName, &corev1.ResourceQuota{}))
		for _, cause := range shop.Causes(ctx) {
			c.causes.Store(request.Name+": "+strings.ReplaceAll(cause.String(), c.namespace+"/", ""), true)
		}
		return reconcile.Result{}, err
	})))
	must(t, c.mgr.Add(c.remote))
	cluster.Run(t, c.mgr)
	// Reconcile reads the first. Audit must not take the second for it.
	create(t, &corev1.ResourceQuota{ObjectMeta: meta(c.namespace, "a")})
	namesake := &corev1.ResourceQuota{ObjectMeta: meta(c.namespace, "a")}
	must(t, home.Client.Create(t.Context(), namesake))
	c.addDepot("a")

	must(t, depots.Auditor().Probe(t.Context()))
	stored := &corev1.ResourceQuota{}
	if must(t, home.Client.Get(t.Context(), client.ObjectKeyFromObject(namesake), stored)); stored.ResourceVersion != namesake.ResourceVersion {
		t.Error("Probe wrote to an object that Reconcile never read")
	}
	summary, states := depots.AuditSummary(), depots.Auditor().States()
	if len(states) != 1 || states["Depot"] == "" || !strings.Contains(summary, "may be another cluster's") || !strings.Contains(summary, "not clean") {
		t.Errorf("the states are %v, and the summary is:\n%s", states, summary)
	}
}
