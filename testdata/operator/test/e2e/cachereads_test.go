package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// TestReadsAnswerAsWithoutThePlan holds each read against a manager that has the same options and no plan.
func TestReadsAnswerAsWithoutThePlan(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	outside := kube.Namespace(t)
	namespaces := []string{s.namespace, s.other, outside}
	// A label that only this test's objects have keeps a cache of all namespaces away from those of other tests.
	mine := func(rest string) labels.Selector {
		selector, err := labels.Parse("test=" + s.namespace + rest)
		must(t, err)
		return selector
	}
	var names []string
	for i := range 4 {
		names = append(names, fmt.Sprint("object-", i))
		for _, namespace := range namespaces {
			meta := metav1.ObjectMeta{Namespace: namespace, Name: names[i], Labels: map[string]string{"test": s.namespace, "shard": fmt.Sprint(i / 2)}}
			if i%2 == 0 {
				meta.Labels[cacheLabelKey] = "widget-operator"
			}
			create(t, &corev1.ConfigMap{ObjectMeta: meta})
			create(t, &corev1.Secret{ObjectMeta: meta})
		}
	}
	stamp := func(by string) func(any) (any, error) {
		return func(in any) (any, error) {
			in.(client.Object).SetGenerateName(by)
			return in, nil
		}
	}
	forBoth := func(entry func() cache.ByObject) map[client.Object]cache.ByObject {
		return map[client.Object]cache.ByObject{&corev1.ConfigMap{}: entry(), &corev1.Secret{}: entry()}
	}
	// A role that can fill a cache needs no get.
	user := kube.User(t, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps", "secrets"}, Verbs: []string{"list", "watch"}})

	for name, options := range map[string]func() cache.Options{
		"DefaultNamespaces": func() cache.Options { return within(s.namespace, s.other) },
		"default selectors and transform": func() cache.Options {
			return cache.Options{DefaultLabelSelector: mine(""), DefaultFieldSelector: fields.OneTermNotEqualSelector("metadata.name", "object-1"), DefaultTransform: stamp("default")}
		},
		"ByObject": func() cache.Options {
			return cache.Options{DefaultTransform: stamp("default"), ByObject: forBoth(func() cache.ByObject { return cache.ByObject{Label: mine(",shard=1"), Transform: stamp("own")} })}
		},
		"a default namespace's settings beat ByObject's": func() cache.Options {
			return cache.Options{
				DefaultNamespaces: map[string]cache.Config{s.namespace: {LabelSelector: mine(",shard=0"), Transform: stamp("namespace")}, s.other: {}},
				ByObject:          forBoth(func() cache.ByObject { return cache.ByObject{Label: mine(",shard=1")} }),
			}
		},
		"ByObject's namespaces, and all others": func() cache.Options {
			options := within(outside)
			options.ByObject = forBoth(func() cache.ByObject {
				return cache.ByObject{Label: mine(""), Namespaces: map[string]cache.Config{
					s.namespace: {LabelSelector: mine(",shard=0")}, cache.AllNamespaces: {Transform: stamp("others")},
				}}
			})
			return options
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var clients []client.Client
			for _, planned := range []bool{false, true} {
				options := ctrl.Options{Cache: options(), Client: client.Options{Cache: &client.CacheOptions{Unstructured: true}}}
				if planned {
					must(t, narrowed.ManagerCache().Apply(&options))
				}
				mgr := kube.NewManager(t, user, options)
				for _, form := range formsOfConfigMapAndSecret() {
					must(t, mgr.GetFieldIndexer().IndexField(t.Context(), form.object(), "byShard", func(obj client.Object) []string {
						return []string{obj.GetLabels()["shard"]}
					}))
				}
				cluster.Run(t, mgr)
				mgr.GetCache().WaitForCacheSync(t.Context())
				clients = append(clients, mgr.GetClient())
			}

			for _, form := range formsOfConfigMapAndSecret() {
				for _, namespace := range append(namespaces, "") {
					for _, name := range append(names, "missing", "", "a/b") {
						key := client.ObjectKey{Namespace: namespace, Name: name}
						wantEqual(t, fmt.Sprintf("Get of %s %s", form.name, key), form.get(t, clients[1], key), form.get(t, clients[0], key))
					}
					for _, option := range []client.ListOption{
						client.MatchingLabels{}, client.MatchingLabels{"shard": "1"}, client.HasLabels{cacheLabelKey}, client.MatchingLabels(narrowed.ManagerCache().Labels()),
						client.MatchingLabelsSelector{Selector: labels.Nothing()}, client.MatchingFields{"byShard": "0"},
					} {
						opts := []client.ListOption{client.InNamespace(namespace), option}
						wantEqual(t, fmt.Sprintf("List of %s with %v", form.name, opts), form.all(t, clients[1], opts...), form.all(t, clients[0], opts...))
					}
				}
			}

			form := formsOfConfigMapAndSecret()[0]
			whole := form.all(t, clients[0])
			var paged []string
			for page, first := (&corev1.ConfigMapList{}), true; first || page.Continue != ""; first = false {
				must(t, clients[1].List(t.Context(), page, client.Limit(3), client.Continue(page.Continue)))
				if paged = append(paged, describeList(t, page)...); len(page.Items) > 3 {
					t.Errorf("a page has %d objects", len(page.Items))
				}
			}
			slices.Sort(paged)
			if wantEqual(t, "all pages", paged, whole); len(whole) < 4 {
				t.Errorf("the peer holds only %v", whole)
			}
			wantEqual(t, "a List by index with a limit", len(form.all(t, clients[1], client.MatchingFields{"byShard": "1"}, client.Limit(1))), 1)
		})
	}
}

// readForm is one way to read one kind.
type readForm struct {
	name   string
	object func() client.Object
	list   func() client.ObjectList
}

func formsOfConfigMapAndSecret() []readForm {
	forms := []readForm{
		{"ConfigMap", func() client.Object { return &corev1.ConfigMap{} }, func() client.ObjectList { return &corev1.ConfigMapList{} }},
		{"Secret", func() client.Object { return &corev1.Secret{} }, func() client.ObjectList { return &corev1.SecretList{} }},
	}
	for _, kind := range []string{"ConfigMap", "Secret"} {
		forms = append(forms, readForm{
			"the metadata of " + kind,
			func() client.Object {
				return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
			},
			func() client.ObjectList {
				return &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind + "List"}}
			},
		}, readForm{
			"an unstructured " + kind,
			func() client.Object {
				return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": kind}}
			},
			func() client.ObjectList {
				return &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": kind + "List"}}
			},
		})
	}
	return forms
}

func (f readForm) get(t testing.TB, reader client.Reader, key client.ObjectKey) string {
	obj := f.object()
	if err := reader.Get(t.Context(), key, obj); err != nil {
		return describeFailure(err)
	}
	return describeObject(obj)
}

func (f readForm) all(t testing.TB, reader client.Reader, opts ...client.ListOption) []string {
	list := f.list()
	if err := reader.List(t.Context(), list, opts...); err != nil {
		return []string{describeFailure(err)}
	}
	return describeList(t, list)
}

func describeFailure(err error) string {
	if strings.Contains(err.Error(), "unknown namespace for the cache") {
		return "outside the cache"
	}
	return err.Error()
}

func describeList(t testing.TB, list client.ObjectList) (lines []string) {
	items, err := apimeta.ExtractList(list)
	must(t, err)
	for _, item := range items {
		lines = append(lines, describeObject(item.(client.Object)))
	}
	slices.Sort(lines)
	return lines
}

func describeObject(obj client.Object) string {
	return fmt.Sprintf("%s %s, transformed by %q", obj.GetObjectKind().GroupVersionKind().Kind, client.ObjectKeyFromObject(obj), obj.GetGenerateName())
}

func TestThePlanKeepsNewCacheNewClientAndDisableFor(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	ours := child(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "ours")})
	create(t, &corev1.Pod{ObjectMeta: named(s.namespace, "foreign"), Spec: labelledDeployment("", "x").Spec.Template.Spec})
	var inner cache.Cache
	s.options.NewCache = func(config *rest.Config, options cache.Options) (_ cache.Cache, err error) {
		inner, err = cache.New(config, options)
		return inner, err
	}
	s.options.NewClient = func(config *rest.Config, options client.Options) (client.Client, error) {
		made, err := client.New(config, options)
		return client.NewDryRunClient(made), err
	}
	s.options.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.ConfigMap{}}}
	s.build().run(nil)

	pods := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}}
	wantEqual(t, "Pods in our own cache", listNames(t, inner, pods), nil)
	wantEqual(t, "Pods through the client", listNames(t, s.client, pods), []string{"foreign"})

	must(t, s.client.Delete(t.Context(), ours))
	s.requests.take("")
	must(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(ours), ours))
	wantEqual(t, "requests", s.requests.take(""), []string{"GET /api/v1/namespaces/" + s.namespace + "/configmaps/ours"})
}

func TestEachRotationOfAMetadataOnlySecretIsReconciledWithItsData(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	secret := child(s, narrowed.ServiceAccountOwnsSecret(), &corev1.Secret{ObjectMeta: named(s.namespace, "tls")})
	// A typed read that started an informer would fail.
	s.options.Cache.ReaderFailOnMissingInformer = true
	var read journal
	key := client.ObjectKeyFromObject(secret)
	s.build().run(func(ctx context.Context) error {
		var current corev1.Secret
		err := s.client.Get(ctx, key, &current)
		read.add("tls", string(current.Data["key"])+".")
		return err
	})
	for i := range 40 {
		patch(t, secret, fmt.Sprintf(`{"stringData":{"key":"%d"}}`, i))
		read.await(t, "tls", fmt.Sprint(i, "."))
	}
}

func TestCachedMetadataHoldsNoCopyOfTheData(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	meta := named(s.namespace, "tls")
	meta.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: `{"data":"hunter2"}`, "kept": "yes"}
	secret := child(s, narrowed.ServiceAccountOwnsSecret(), &corev1.Secret{ObjectMeta: meta})
	s.build().run(nil)

	s.requests.take("")
	cached := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	must(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(secret), cached))
	wantEqual(t, "requests", s.requests.take(""), nil)
	wantEqual(t, "annotations", cached.Annotations, map[string]string{"kept": "yes"})
	wantEqual(t, "managedFields", cached.ManagedFields, nil)

	typed := &corev1.Secret{}
	must(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(secret), typed))
	wantEqual(t, "the annotations of a typed read", typed.Annotations, secret.Annotations)
}

func TestReadsAndAuditUnderThePlan(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	foreign := create(t, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "foreign")})
	ours := child(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "ours")})
	limits := &corev1.LimitRange{ObjectMeta: named(s.namespace, "limits")}
	var findings journal
	var found atomic.Bool
	owners := narrowed.ServiceAccountController().Audit(func(finding narrowed.AuditFinding) { findings.add("", finding.Kind+" "+finding.Key.Name) })
	s.build().runController(owners, func(ctx context.Context) error {
		for _, configMap := range []*corev1.ConfigMap{ours, foreign} {
			if err := s.client.Get(ctx, client.ObjectKeyFromObject(configMap), &corev1.ConfigMap{}); err != nil {
				return err
			}
		}
		err := s.client.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: "limits"}, &corev1.LimitRange{})
		found.Store(!apierrors.IsNotFound(err))
		return client.IgnoreNotFound(err)
	})

	create(t, limits)
	s.seen.await(t, "owner", "create LimitRange")
	wantEqual(t, "the reconcile found what woke it", found.Load(), true)
	findings.await(t, "", "ConfigMap foreign")
	wantEqual(t, "findings", slices.Compact(findings.take("")), []string{"ConfigMap foreign"})
}

func TestAListUnderThePlanWaitsForItsIndex(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t).build()
	owners := narrowed.ServiceAccountController()
	owners.Client(s.mgr.GetClient())
	must(t, owners.Complete(t.Context(), s.mgr, reconcile.Func(func(context.Context, reconcile.Request) (_ reconcile.Result, _ error) { return })))
	// An informer from before Start holds back the runnable that registers the indexes. A webhook runs meanwhile.
	must(t, s.mgr.GetFieldIndexer().IndexField(t.Context(), &corev1.Service{}, "early", func(client.Object) []string { return nil }))
	listed := make(chan error, 1)
	go func() {
		for errors.As(s.mgr.GetCache().List(t.Context(), &corev1.ServiceList{}), new(*cache.ErrCacheNotStarted)) && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		_, err := narrowed.ServiceAccountOwnsConfigMap().List(t.Context(), s.mgr.GetClient(), s.owner)
		listed <- err
	}()
	cluster.Run(t, s.mgr)
	must(t, <-listed)
}
