package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/predicategen/predicate-gen/runtime/cacheplan"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	unlabelled "example.com/widget-operator/test/narrowed/unlabelled/watches"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// wantsMetadata reports whether a request is for PartialObjectMetadata.
func wantsMetadata(request *http.Request) bool {
	return strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata")
}

// A read at the moment of the event is the earliest that a reconcile can make.
func TestNoReadIsOlderThanTheEventOfARotation(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		plan              func(*ctrl.Options) error
		isOwned, isBroken bool
	}{
		"named":                          {plan: narrowed.ManagerCache().Apply},
		"owned":                          {plan: narrowed.ManagerCache().Apply, isOwned: true},
		"owned, and its watch is broken": {plan: narrowed.ManagerCache().Apply, isOwned: true, isBroken: true},
		"in except":                      {plan: unlabelled.ManagerCache().Apply},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, secrets := newNarrowedSite(t), narrowed.ServiceAccountRefsSecret()
			secret := &corev1.Secret{ObjectMeta: named(s.namespace, "tls"), StringData: map[string]string{"key": "start"}}
			if test.isOwned {
				must(t, narrowed.ServiceAccountOwnsSecret().SetOwner(s.owner, secret))
			}
			create(t, secret)
			patch(t, s.owner, `{"imagePullSecrets":[{"name":"tls"}]}`)
			bodies := s.breakOnly(func(request *http.Request) bool { return !wantsMetadata(request) })
			s.plan = test.plan
			s.build().onWake = func() string {
				got := &corev1.Secret{}
				err := s.client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "tls"}, got)
				all, allErr := secrets.Get(t.Context(), s.client, s.owner)
				if err = errors.Join(err, allErr); err != nil || len(all) != 1 {
					return fmt.Sprint(all, err)
				}
				return string(got.Data["key"]) + " " + string(all[0].Data["key"])
			}
			woken := s.follow(secrets)
			woken.await(t, "owner", "start start")
			if s.requests.take(""); test.isBroken {
				bodies.Break()
			}

			const rotations = 60
			for i := range rotations {
				patch(t, secret, fmt.Sprintf(`{"stringData":{"key":"%d"}}`, i))
				woken.await(t, "owner", fmt.Sprint(i, " ", i))
			}
			if requests := s.requests.take(""); len(requests) > rotations || test.isOwned && !test.isBroken && len(requests) > rotations/10 {
				t.Errorf("%d rotations took %d requests", rotations, len(requests))
			}
		})
	}
}

func TestAThousandOwnersStartWithFewReads(t *testing.T) {
	t.Parallel()
	s := newOwnersSite(t, 1000)
	for _, indexed := range []bool{false, true} {
		if reads := startOwners(s, 1000, narrowed.ManagerCache().Apply, indexed); reads > 50 {
			t.Errorf("with an index of their own: %v: %d reads", indexed, reads)
		}
	}
}

// newOwnersSite has so many owners more, each with a labelled ConfigMap.
func newOwnersSite(t testing.TB, owners int) *narrowedSite {
	s := newNarrowedSite(t)
	createMany(t, owners, func(i int) client.Object {
		return &corev1.ServiceAccount{ObjectMeta: named(s.namespace, fmt.Sprint("owner-", i))}
	})
	var all corev1.ServiceAccountList
	must(t, kube.Client.List(t.Context(), &all, client.InNamespace(s.namespace)))
	createMany(t, len(all.Items), func(i int) client.Object {
		configMap := &corev1.ConfigMap{ObjectMeta: named(s.namespace, all.Items[i].Name)}
		if err := narrowed.ServiceAccountOwnsConfigMap().SetOwner(&all.Items[i], configMap); err != nil {
			t.Error(err)
		}
		return configMap
	})
	return s
}

// startOwners returns the reads of a new manager until each owner has listed its child and looked for a missing one.
func startOwners(site *narrowedSite, owners int, plan func(*ctrl.Options) error, ownIndex bool) int {
	s := site.again()
	s.plan = plan
	s.build()
	if ownIndex {
		must(s, s.mgr.GetFieldIndexer().IndexField(s.Context(), &corev1.ConfigMap{}, "owner", controllerName))
	}
	var done sync.Map
	var count atomic.Int32
	controller := narrowed.ServiceAccountController().Without(narrowed.ServiceAccountReadsLimitRange())
	must(s, controller.Complete(s.Context(), s.mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (_ reconcile.Result, err error) {
		owner, listed := &corev1.ServiceAccount{}, &corev1.ConfigMapList{}
		err = s.client.Get(ctx, request.NamespacedName, owner)
		children, listErr := narrowed.ServiceAccountOwnsConfigMap().List(ctx, s.client, owner)
		missing := s.client.Get(ctx, request.NamespacedName, &corev1.Secret{})
		if ownIndex {
			err = errors.Join(err, s.client.List(ctx, listed, client.MatchingFields{"owner": owner.Name}))
		}
		if err = errors.Join(err, listErr); err != nil || len(children) != 1 || !apierrors.IsNotFound(missing) || ownIndex && len(listed.Items) != 1 {
			s.Errorf("%s: %d and %d children, %v and %v", request.Name, len(children), len(listed.Items), missing, err)
		}
		if _, again := done.LoadOrStore(request, true); !again {
			count.Add(1)
		}
		return reconcile.Result{}, nil
	})))
	defer cluster.Run(s, s.mgr)()
	cluster.Eventually(s, func() error {
		if got := int(count.Load()); got <= owners {
			return fmt.Errorf("%d owners were reconciled", got)
		}
		return nil
	})
	return len(s.requests.take(""))
}

func controllerName(obj client.Object) []string {
	if ref := metav1.GetControllerOf(obj); ref != nil {
		return []string{ref.Name}
	}
	return nil
}

func TestAReadThatTimesOutLeavesItsResultForTheRetry(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	for i := range 10 {
		oldChild(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, fmt.Sprint("old-", i))})
	}
	s.options.Controller.ReconciliationTimeout = 100 * time.Millisecond
	s.config.Wrap(spy(func(request *http.Request, _ *http.Response) {
		if strings.HasSuffix(request.URL.Path, "/configmaps") {
			time.Sleep(3 * s.options.Controller.ReconciliationTimeout)
		}
	}))
	s.build().run(func(ctx context.Context) error {
		children, err := configMaps.List(ctx, s.client, s.owner)
		s.seen.add("children", fmt.Sprint(len(children), err))
		return err
	})
	s.seen.await(t, "children", "10 <nil>")
}

func TestAKindThatNothingWatchesStartsNoInformer(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	for _, name := range []string{"web", "db", "hidden"} {
		pod := &corev1.Pod{ObjectMeta: named(s.namespace, name), Spec: labelledDeployment("", name).Spec.Template.Spec}
		pod.Labels = map[string]string{"app": name, "shown": fmt.Sprint(name != "hidden")}
		create(t, pod)
	}
	s.options.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.Pod{}: {Label: labels.SelectorFromSet(labels.Set{"shown": "true"}), Transform: cache.TransformStripManagedFields()}}
	var all journal
	s.config.Wrap(spy(func(request *http.Request, _ *http.Response) {
		if strings.HasSuffix(request.URL.Path, "/pods") {
			all.add("", request.URL.Query().Get("labelSelector"))
		}
	}))
	s.plan = unlabelled.ManagerCache().Apply
	s.build().follow()

	var pods corev1.PodList
	wantEqual(t, "Pods", listNames(t, s.client, &pods, client.InNamespace(s.namespace), client.MatchingLabels{"app": "web"}), []string{"web"})
	wantEqual(t, "managedFields", pods.Items[0].ManagedFields, nil)
	wantEqual(t, "requests and watches", all.take(""), []string{"app=web,shown=true"})
	wantEqual(t, "NotFound", apierrors.IsNotFound(s.client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "hidden"}, &corev1.Pod{})), true)
}

func TestManyReadersOfOneObjectMakeOneRequest(t *testing.T) {
	t.Parallel()
	s, secrets := newNarrowedSite(t), narrowed.ServiceAccountRefsSecret()
	secret := create(t, &corev1.Secret{ObjectMeta: named(s.namespace, "tls")})
	patch(t, s.owner, `{"imagePullSecrets":[{"name":"tls"}]}`)
	s.build().follow(secrets).await(t, "owner", "")
	for round := range 2 {
		patch(t, secret, fmt.Sprintf(`{"stringData":{"key":"%d"}}`, round))
		s.awaitCached(secret)
		s.requests.take("")
		var workers sync.WaitGroup
		for range 50 {
			workers.Go(func() {
				if found, err := secrets.Get(t.Context(), s.client, s.owner); err != nil || len(found) != 1 || string(found[0].Data["key"]) != fmt.Sprint(round) {
					t.Errorf("got %v and %v", found, err)
				} else {
					clear(found[0].Data) // Each has a copy of its own.
				}
			})
		}
		workers.Wait()
		wantEqual(t, "requests", s.requests.take(""), []string{"GET /api/v1/namespaces/" + s.namespace + "/secrets"})
	}
}

func TestTheStoreForgetsWhatExceedsItsLimit(t *testing.T) {
	t.Parallel()
	const count, fitting, size = 40, 10, 64 << 10
	s := newSecretsSite(t, count, size)
	s.plan = narrowed.ManagerCache().StoreLimit(fitting*size + size).Apply
	s.build().follow()
	for i := range count {
		must(t, s.readSecret(i))
	}
	s.requests.take("")
	for i := range fitting {
		must(t, s.readSecret(count-1-i))
	}
	wantEqual(t, "requests for the last few", s.requests.take(""), nil)
	must(t, s.readSecret(count-1-fitting))
	wantEqual(t, "requests for the one before those", len(s.requests.take("")), 1)
}

func newSecretsSite(t testing.TB, count, size int) *narrowedSite {
	s := newNarrowedSite(t)
	createMany(t, count, func(i int) client.Object {
		return &corev1.Secret{ObjectMeta: named(s.namespace, fmt.Sprint("large-", i)), Data: map[string][]byte{"key": make([]byte, size)}}
	})
	return s
}

func (s *narrowedSite) readSecret(i int) error {
	return s.client.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: fmt.Sprint("large-", i)}, &corev1.Secret{})
}

func TestCachedMetadataHoldsNoCopyOfTheData(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	secret := &corev1.Secret{ObjectMeta: named(s.namespace, "tls")}
	secret.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: `{"data":"hunter2"}`, "kept": "yes"}
	create(t, secret)
	s.build().run(nil)

	s.requests.take("")
	cached := s.awaitCached(secret)
	wantEqual(t, "requests", s.requests.take(""), nil)
	wantEqual(t, "annotations", cached.Annotations, map[string]string{"kept": "yes", "predicate-gen/omitted": "last-applied-configuration"})
	wantEqual(t, "managedFields", cached.ManagedFields, nil)
	typed := &corev1.Secret{}
	must(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(secret), typed))
	wantEqual(t, "the metadata of a typed read", typed.ObjectMeta, secret.ObjectMeta)
}

func TestAWriteFromCachedMetadataKeepsTheLastAppliedConfiguration(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	s.build().follow()
	for name, write := range map[string]func(cached *metav1.PartialObjectMetadata, whole *corev1.Secret) error{
		"merge": func(cached *metav1.PartialObjectMetadata, _ *corev1.Secret) error {
			before := cached.DeepCopy()
			delete(cached.Annotations, "other")
			return s.client.Patch(t.Context(), cached, client.MergeFrom(before))
		},
		"apply": func(cached *metav1.PartialObjectMetadata, _ *corev1.Secret) error {
			return s.client.Apply(t.Context(), applycorev1.Secret(cached.Name, cached.Namespace).WithAnnotations(cached.Annotations), client.FieldOwner("test"), client.ForceOwnership)
		},
		"copy": func(cached *metav1.PartialObjectMetadata, whole *corev1.Secret) error {
			maps.Copy(whole.Annotations, cached.Annotations)
			return s.client.Update(t.Context(), whole)
		},
	} {
		secret := &corev1.Secret{ObjectMeta: named(s.namespace, name)}
		secret.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "{}", "other": "yes"}
		must(t, write(s.awaitCached(create(t, secret)), secret))
		wantEqual(t, "the annotation after a "+name, await(t, secret, exists).Annotations[corev1.LastAppliedConfigAnnotation], "{}")
	}
}

func TestALimitCountsOnlyWhatIsReturned(t *testing.T) {
	t.Parallel()
	const count = 12
	s := newSecretsSite(t, count, 1)
	s.build().follow(narrowed.ServiceAccountOwnsSecret())
	s.breaker.Break()
	for i := 1; i < count; i++ {
		remove(t, &corev1.Secret{ObjectMeta: named(s.namespace, fmt.Sprint("large-", i))})
	}
	for range 5 { // A cache lists in any order.
		wantEqual(t, "Secrets", listNames(t, s.client, &corev1.SecretList{}, client.Limit(1)), []string{"large-0"})
	}
}

func TestAVersionThatIsNotServedIsNoDeletion(t *testing.T) {
	t.Parallel()
	crds, err := envtest.InstallCRDs(kube.Config, envtest.CRDInstallOptions{Paths: []string{"../managers/crd/plant.example.com_parts.yaml"}, ErrorIfPathMissing: true, MaxTime: time.Minute})
	must(t, err)
	watching := newNarrowedSite(t)
	watching.options.Cache, watching.plan = within(watching.namespace), watching.planFor(&plantv1.Part{}, cacheplan.Kind{})
	watching.build().follow()
	part := &plantv1.Part{ObjectMeta: named(watching.namespace, "part")}
	cluster.Eventually(t, func() error { return watching.client.Create(t.Context(), part) })
	watching.awaitCached(part)
	reading := watching.again().build()
	reading.follow()
	must(t, reading.client.Get(t.Context(), client.ObjectKeyFromObject(part), part))

	definition := &metav1.PartialObjectMetadata{ObjectMeta: named("", crds[0].Name)}
	definition.TypeMeta = metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}
	must(t, kube.Client.Patch(t.Context(), definition, client.RawPatch(types.JSONPatchType, []byte(`[{"op":"replace","path":"/spec/versions/0/served","value":false}]`))))
	cluster.Eventually(t, func() error {
		if reading.mgr.GetAPIReader().List(t.Context(), &plantv1.PartList{}) == nil {
			return errors.New("the version is still served")
		}
		return nil
	})
	for name, s := range map[string]*narrowedSite{"narrowed": watching, "unwatched": reading} {
		for _, err := range []error{s.client.Get(t.Context(), client.ObjectKeyFromObject(part), part), s.client.List(t.Context(), &plantv1.PartList{})} {
			if client.IgnoreNotFound(err) == nil {
				t.Errorf("%s: got %v, as if the Part were gone", name, err)
			}
		}
	}
	remove(t, definition)
	awaitGone(t, definition)
}

func TestAReadTakesWhatTheAPIServerWouldRefuse(t *testing.T) {
	t.Parallel()
	const count = 5
	s, long := newSecretsSite(t, count, 1), strings.Repeat("x", 64)
	s.build().follow()
	create(t, &corev1.ResourceQuota{ObjectMeta: named(s.namespace, "unwatched")})
	// NewRequirement returns what it was given beside the error.
	differs, _ := labels.NewRequirement("app", selection.NotEquals, []string{long})
	s.requests.take("")
	wantEqual(t, "with a long value", listNames(t, s.client, &corev1.ResourceQuotaList{}, client.MatchingLabels{"app": long}), nil)
	wantEqual(t, "requests", s.requests.take(""), nil)
	without := client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*differs)}
	wantEqual(t, "without it", listNames(t, s.client, &corev1.ResourceQuotaList{}, without), []string{"unwatched"})
	wantEqual(t, "of a narrowed kind", len(listNames(t, s.client, &corev1.SecretList{}, without)), count)

	everywhere := s.again()
	everywhere.options.Cache = cache.Options{}
	everywhere.build().follow()
	wantEqual(t, "in an impossible namespace", listNames(t, everywhere.client, &corev1.ResourceQuotaList{}, client.InNamespace("100%")), nil)
}

func TestReadsUnderThePlan(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	s.build().run(func(ctx context.Context) error {
		one, many := &corev1.LimitRange{}, &corev1.LimitRangeList{}
		err := errors.Join(client.IgnoreNotFound(s.client.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: "named"}, one)),
			s.client.List(ctx, many, client.InNamespace(s.other), client.MatchingLabels{"listed": "yes"}))
		var read []corev1.LimitType
		for _, limits := range append(many.Items, *one) {
			for _, limit := range limits.Spec.Limits {
				read = append(read, limit.Type)
			}
		}
		s.seen.add("read", fmt.Sprint(read))
		return err
	})
	step := func(want string) {
		t.Helper()
		s.seen.await(t, "read", want)
		s.seen.take("read")
	}
	step("[]")
	for _, meta := range []metav1.ObjectMeta{named(s.namespace, "named"), {Namespace: s.other, Name: "listed", Labels: map[string]string{"listed": "yes"}}} {
		create(t, &corev1.LimitRange{ObjectMeta: named(meta.Namespace, "unread")})
		limits := create(t, &corev1.LimitRange{ObjectMeta: meta, Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: "Pod"}}}})
		step("[Pod]")
		patch(t, limits, `{"spec":{"limits":[{"type":"Container"}]}}`)
		step("[Container]")
		remove(t, limits)
		step("[]")
	}
	wantNoLine(t, &s.seen, "owner", "unread")
}

func TestThePlanKeepsNewCacheAndDisableFor(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	ours := child(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "ours")})
	for _, namespace := range []string{s.namespace, s.other} {
		create(t, &corev1.Secret{ObjectMeta: named(namespace, namespace)})
		create(t, &corev1.ResourceQuota{ObjectMeta: named(namespace, namespace)})
	}
	s.options.Cache = cache.Options{}
	s.options.NewCache = func(config *rest.Config, options cache.Options) (cache.Cache, error) {
		options.DefaultNamespaces = within(s.namespace).DefaultNamespaces
		return cache.New(config, options)
	}
	s.options.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.ConfigMap{}}}
	s.build().run(nil)

	wantEqual(t, "Secrets", listNames(t, s.client, &corev1.SecretList{}), []string{s.namespace})
	wantEqual(t, "objects of an unwatched kind", listNames(t, s.client, &corev1.ResourceQuotaList{}), []string{s.namespace})
	s.requests.take("")
	must(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(ours), ours))
	wantEqual(t, "requests", s.requests.take(""), []string{"GET /api/v1/namespaces/" + s.namespace + "/configmaps/ours"})
}

func TestApplyRefusesAClientThatWaitsForItsWrites(t *testing.T) {
	options := ctrl.Options{Client: client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}}}
	wantMention(t, narrowed.ManagerCache().Apply(&options), "EnableReadYourWritesConsistency")
}

// generatedRules returns the role that rbac=true wrote in test/narrowed, but for one resource.
func generatedRules(t *testing.T, without string) (rules []rbacv1.PolicyRule) {
	source, err := os.ReadFile("../narrowed/watches/zz_generated.watches.go")
	must(t, err)
	for _, rule := range regexp.MustCompile(`rbac:groups="?([\w.]*)"?,resources=(\w+),verbs=(.+)`).FindAllStringSubmatch(string(source), -1) {
		if rule[2] != without {
			rules = append(rules, rbacv1.PolicyRule{APIGroups: rule[1:2], Resources: rule[2:3], Verbs: strings.Split(rule[3], ";")})
		}
	}
	return rules
}

func TestTheGeneratedRoleIsEnoughForThePlan(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	child(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "new")})
	oldChild(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "old")})
	s.config = kube.User(t, generatedRules(t, "")...)
	s.build().run(nil)
	wantEqual(t, "children", childNames(s, configMaps), []string{"new", "old"})
	wantMention(t, s.client.List(t.Context(), &corev1.ResourceQuotaList{}), "nothing watches ResourceQuota", `cannot list resource "resourcequotas"`)
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	s.config, s.options.Controller.CacheSyncTimeout = kube.User(t, generatedRules(t, "configmaps")...), 3*time.Second
	must(t, ctrl.NewControllerManagedBy(s.build().mgr).Named("children").WatchesRawSource(narrowed.ServiceAccountOwnsConfigMap().Source(s.mgr.GetCache())).Complete(&s.seen))
	wantMention(t, s.mgr.Start(t.Context()), "cache of ConfigMap", "role may list and watch")
}

func TestAListUnderThePlanWaitsForItsIndex(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t).build()
	must(t, narrowed.ServiceAccountController().Without(narrowed.ServiceAccountReadsLimitRange()).Complete(t.Context(), s.mgr, &s.seen))
	// An informer from before Start holds back the runnable that registers the indexes. A webhook runs meanwhile.
	must(t, s.mgr.GetFieldIndexer().IndexField(t.Context(), &corev1.PodTemplate{}, "early", controllerName))
	listed := make(chan error, 1)
	go func() {
		for errors.As(s.mgr.GetCache().List(t.Context(), &corev1.PodTemplateList{}), new(*cache.ErrCacheNotStarted)) && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		_, err := narrowed.ServiceAccountOwnsConfigMap().List(t.Context(), s.mgr.GetClient(), s.owner)
		listed <- err
	}()
	cluster.Run(t, s.mgr)
	must(t, <-listed)
}
