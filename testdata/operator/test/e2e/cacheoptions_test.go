package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/predicategen/predicate-gen/runtime/cacheplan"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	relationsv1 "example.com/widget-operator/test/e2e/api/relations/v1"
	relations "example.com/widget-operator/test/e2e/api/relations/v1/watches"
	strict "example.com/widget-operator/test/narrowed/strict/watches"
	unlabelled "example.com/widget-operator/test/narrowed/unlabelled/watches"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// insideNewCache changes the options where the plan does not see them.
func (s *narrowedSite) insideNewCache(change func(*cache.Options)) {
	s.options.NewCache = func(config *rest.Config, options cache.Options) (cache.Cache, error) {
		change(&options)
		return cache.New(config, options)
	}
}

func TestASelectorInsideNewCacheIsNeverWidened(t *testing.T) {
	t.Parallel()
	site, tenant := newNarrowedSite(t), labels.SelectorFromSet(labels.Set{"tenant": "a"})
	for name, set := range map[string]labels.Set{"both": {"tenant": "a", cacheLabelKey: "widget-operator"}, "tenant": {"tenant": "a"}, "label": narrowed.ManagerCache().Labels()} {
		for _, namespace := range []string{site.namespace, site.other} {
			configMap := &corev1.ConfigMap{ObjectMeta: named(namespace, name)}
			configMap.Labels = set
			create(t, configMap)
		}
	}
	for name, change := range map[string]func(*cache.Options){
		"an entry": func(o *cache.Options) {
			o.ByObject[&corev1.ConfigMap{}] = cache.ByObject{Label: tenant, Namespaces: within(site.namespace).DefaultNamespaces}
		},
		"all entries": func(o *cache.Options) {
			o.ByObject = map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Label: tenant, Namespaces: within(site.namespace).DefaultNamespaces}}
		},
		"the defaults": func(o *cache.Options) {
			o.DefaultLabelSelector, o.DefaultNamespaces = tenant, within(site.namespace).DefaultNamespaces
		},
	} {
		// Of two entries for a kind, a cache takes either. So each is tried several times.
		for range 3 {
			for _, test := range []struct {
				plan func(*ctrl.Options) error
				want []string
			}{{narrowed.ManagerCache().Apply, []string{"both", "tenant"}}, {strict.ManagerCache().Apply, []string{"both"}}} {
				s := site.again()
				s.plan = test.plan
				s.insideNewCache(change)
				s.build().follow()
				wantEqual(t, name, listNames(t, s.client, &corev1.ConfigMapList{}), test.want)
				s.stop()
			}
		}
	}
}

func TestATransformInsideNewCacheIsApplied(t *testing.T) {
	t.Parallel()
	site := newNarrowedSite(t)
	configMap := create(t, &corev1.ConfigMap{ObjectMeta: named(site.namespace, "foreign"), Data: map[string]string{"kept": "yes", "bulk": "x"}})
	for name, change := range map[string]func(*cache.Options){
		"the default": func(o *cache.Options) { o.DefaultTransform = redact },
		"one that takes only ConfigMaps": func(o *cache.Options) {
			o.ByObject = map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Transform: func(in any) (any, error) { return redact(in.(*corev1.ConfigMap)) }}}
		},
	} {
		for _, isList := range []bool{false, true} {
			s := site.again()
			s.insideNewCache(change)
			s.build().follow()
			got := corev1.ConfigMapList{Items: make([]corev1.ConfigMap, 1)}
			if isList {
				must(t, s.client.List(t.Context(), &got))
			} else {
				must(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(configMap), &got.Items[0]))
			}
			wantEqual(t, name, got.Items[0].Data, map[string]string{"kept": "yes"})
			s.stop()
		}
	}
}

func TestAListNeedsNoRightOutsideTheNamespacesOfNewCache(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	const count = 5
	user := kube.User(t)
	for _, namespace := range []string{s.namespace, s.other} {
		create(t, &rbacv1.Role{ObjectMeta: named(namespace, "read"), Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"list", "watch"}}}})
		create(t, &rbacv1.RoleBinding{
			ObjectMeta: named(namespace, "read"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "read"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:authenticated"}},
		})
		createMany(t, count, func(i int) client.Object {
			return &corev1.Secret{ObjectMeta: named(namespace, fmt.Sprint("foreign-", i))}
		})
	}
	s.config, s.options.Cache = user, cache.Options{}
	s.config.Wrap(noteRequests(&s.requests))
	s.insideNewCache(func(o *cache.Options) { o.DefaultNamespaces = within(s.namespace, s.other).DefaultNamespaces })
	s.build().follow(narrowed.ServiceAccountOwnsSecret())
	s.requests.take("")
	wantEqual(t, "Secrets", len(listNames(t, s.client, &corev1.SecretList{})), 2*count)
	wantEqual(t, "requests", len(s.requests.take("")), 2)
}

func TestAStrictPlanHidesNothingFromAnother(t *testing.T) {
	t.Parallel()
	site := newNarrowedSite(t)
	for _, plans := range [][2]func(*ctrl.Options) error{
		{strict.ManagerCache().Apply, unlabelled.ManagerCache().Apply}, {unlabelled.ManagerCache().Apply, strict.ManagerCache().Apply},
		{strict.ManagerCache().Apply, site.planFor(&corev1.ConfigMap{}, cacheplan.Kind{Whole: true, Strict: true})},
	} {
		s := site.again()
		must(t, errors.Join(plans[0](&s.options), plans[1](&s.options)))
		_, err := ctrl.NewManager(s.config, s.options)
		wantMention(t, err, "strict=true", "except=core/v1.ConfigMap")
	}

	s, configMaps := site, strict.ServiceAccountOwnsConfigMap()
	child(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "new")})
	old := oldChild(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "old")})
	s.plan = strict.ManagerCache().Apply
	must(t, s.plan(&s.options))
	s.build().follow(configMaps).await(t, "owner", "")
	wantEqual(t, "NotFound under two plans that agree", apierrors.IsNotFound(s.client.Get(t.Context(), client.ObjectKeyFromObject(old), old)), true)
}

func TestAPlanDropsNoMetadataThatAnotherNeeds(t *testing.T) {
	t.Parallel()
	site := newNarrowedSite(t)
	secret := &corev1.Secret{ObjectMeta: named(site.namespace, "applied")}
	secret.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "{}"}
	create(t, secret)
	plans := []func(*ctrl.Options) error{narrowed.ManagerCache().Apply, site.planFor(secret, cacheplan.Kind{AsMetadata: true, AllMetadata: true})}
	for first := range plans {
		s := site.again()
		must(t, plans[first](&s.options))
		s.plan = plans[1-first]
		s.build().follow()
		wantEqual(t, "metadata", s.awaitCached(secret).ObjectMeta, secret.ObjectMeta)
	}
}

func TestAnEventHasTheLabelsThatATransformGives(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	s.plan = s.planFor(&relationsv1.Grant{}, cacheplan.Kind{})
	s.options.Cache.DefaultTransform = func(in any) (any, error) {
		if grant, ok := in.(*relationsv1.Grant); ok && grant.From == "" {
			grant.Labels = nil // So the metadata alone loses a label that the whole object keeps.
		}
		return redact(in)
	}
	app := &relationsv1.App{ObjectMeta: named(s.namespace, "app"), BackendNamespace: s.namespace}
	app.Labels = map[string]string{"colour": "red"}
	create(t, app)
	apps := relations.AppController()
	reader := apps.Client(s.build().client)
	must(t, apps.Complete(t.Context(), s.mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		lines, err := readApp(ctx, reader, request.NamespacedName)
		s.seen.add(request.Name, append(lines, asLines(relations.Causes(ctx))...)...)
		return reconcile.Result{}, err
	})))
	cluster.Run(t, s.mgr)
	s.seen.await(t, "app", "grants: 0")

	for name, set := range map[string]labels.Set{"relabelled-1": nil, "labelled": app.Labels} {
		grant := &relationsv1.Grant{ObjectMeta: named(s.namespace, name), From: "here"}
		grant.Labels = set
		create(t, grant)
		s.seen.await(t, "app", "grant "+name+" from here")
		patch(t, grant, `{"from":"there"}`)
		s.seen.await(t, "app", "grant "+name+" from there")
		remove(t, grant)
		s.seen.await(t, "app", "delete Grant "+s.namespace+"/"+name)
	}
}

func TestAnIndexHasTheOwnerThatATransformGives(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	s.options.Cache.DefaultTransform = func(in any) (any, error) {
		if configMap, ok := in.(*corev1.ConfigMap); ok {
			return in, ctrl.SetControllerReference(s.owner, configMap, kube.Scheme)
		}
		return in, nil
	}
	create(t, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "legacy")})
	woken := s.build().follow(configMaps)
	if wantEqual(t, "children", childNames(s, configMaps), []string{"legacy"}); !t.Failed() {
		woken.await(t, "owner", "")
	}
}
