package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	strict "example.com/widget-operator/test/narrowed/strict/watches"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

func TestThePlanNeverWidensASelector(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	s.options.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.Service{}: {Label: labels.SelectorFromSet(narrowed.ManagerCache().Labels())}}
	foreign := create(t, &corev1.Service{ObjectMeta: named(s.namespace, "web"), Spec: corev1.ServiceSpec{Type: "ExternalName", ExternalName: "theirs.example"}})
	s.build().run(nil)

	service := &corev1.Service{ObjectMeta: named(s.namespace, "web")}
	wantEqual(t, "NotFound", apierrors.IsNotFound(s.client.Get(t.Context(), client.ObjectKeyFromObject(service), service)), true)
	_, err := controllerutil.CreateOrUpdate(t.Context(), s.client, service, func() error {
		service.Spec = corev1.ServiceSpec{Type: "ExternalName", ExternalName: "ours.example"}
		return narrowed.ServiceAccountOwnsService().SetOwner(s.owner, service)
	})
	wantEqual(t, "AlreadyExists", apierrors.IsAlreadyExists(err), true)
	wantEqual(t, "the foreign Service", await(t, foreign, exists).ResourceVersion, foreign.ResourceVersion)
}

func TestThePlanLeavesAStatefulSetAndItsPodsAlone(t *testing.T) {
	t.Parallel()
	s, sets := newNarrowedSite(t), narrowed.ServiceAccountOwnsStatefulSet()
	newSet := func(name string) *appsv1.StatefulSet {
		spec := labelledDeployment("", name).Spec
		delete(spec.Template.Labels, cacheLabelKey)
		return &appsv1.StatefulSet{ObjectMeta: named(s.namespace, name), Spec: appsv1.StatefulSetSpec{Selector: spec.Selector, Template: spec.Template}}
	}
	ours, theirs := oldChild(s, sets, newSet("ours")), create(t, newSet("theirs"))
	var pods []*corev1.Pod
	for _, set := range []*appsv1.StatefulSet{ours, theirs} {
		pod := &corev1.Pod{ObjectMeta: named(s.namespace, set.Name+"-0"), Spec: set.Spec.Template.Spec}
		must(t, ctrl.SetControllerReference(set, pod, kube.Scheme))
		pods = append(pods, create(t, pod))
	}
	s.build().run(func(ctx context.Context) error {
		set := &appsv1.StatefulSet{ObjectMeta: named(s.namespace, "ours")}
		_, err := controllerutil.CreateOrUpdate(ctx, s.client, set, func() error { return sets.SetOwner(s.owner, set) })
		return err
	})
	wantEqual(t, "the generation", await(t, ours, hasCacheLabel).Generation, ours.Generation)
	wantEqual(t, "our Pods", childNames(s, narrowed.ServiceAccountOwnsStatefulPod()), []string{"ours-0"})

	wantEqual(t, "objects that Adopt labelled", s.adopt(), 0)
	for _, pod := range pods {
		wantEqual(t, "the version of "+pod.Name, await(t, pod, exists).ResourceVersion, pod.ResourceVersion)
	}
}

func (s *narrowedSite) adopt() int {
	s.Helper()
	labelled, err := narrowed.ManagerCache().Adopt(s.Context(), client.NewNamespacedClient(kube.Client, s.namespace), kube.Client)
	must(s, err)
	return labelled
}

func TestAdoptLabelsOnlyChildrenThatLackTheKey(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	old := oldChild(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "old"), Data: map[string]string{"kept": "yes"}})
	helm := &corev1.ConfigMap{ObjectMeta: named(s.namespace, "helm")}
	helm.Labels = map[string]string{cacheLabelKey: "Helm"}
	untouched := []*corev1.ConfigMap{child(s, configMaps, helm), create(t, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "foreign")})}

	wantEqual(t, "the other value", helm.Labels[cacheLabelKey], "Helm")
	wantEqual(t, "labelled", s.adopt(), 1)
	wantEqual(t, "the data", await(t, old, hasCacheLabel).Data, old.Data)
	for _, obj := range untouched {
		wantEqual(t, "the version of "+obj.Name, await(t, obj, exists).ResourceVersion, obj.ResourceVersion)
	}
	wantEqual(t, "labelled by a second call", s.adopt(), 0)

	_, err := narrowed.ManagerCache().Adopt(t.Context(), s.build().run(nil).client, kube.Client)
	wantMention(t, err, "pass mgr.GetAPIReader()")
}

func TestAChildWithAnotherOperatorsValueComesToRest(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	shared := &corev1.ConfigMap{ObjectMeta: named(s.namespace, "shared")}
	shared.Labels = map[string]string{cacheLabelKey: "other-operator"}
	create(t, shared)
	s.build().run(func(ctx context.Context) error {
		configMap := &corev1.ConfigMap{ObjectMeta: named(s.namespace, "shared")}
		_, err := controllerutil.CreateOrUpdate(ctx, s.client, configMap, func() error { return narrowed.ServiceAccountOwnsConfigMap().SetOwner(s.owner, configMap) })
		return client.IgnoreNotFound(err)
	})
	s.seen.await(t, "owner", "update ConfigMap")

	// The other operator finds its value, and so has no reason to write.
	settled := await(t, shared, func(c *corev1.ConfigMap) bool { return len(c.OwnerReferences) == 1 })
	wantEqual(t, "labels", settled.Labels, shared.Labels)
	patch(t, s.owner.DeepCopy(), `{"metadata":{"labels":{"again":"yes"}}}`)
	s.seen.await(t, "owner", "update ServiceAccount")
	wantEqual(t, "the version", await(t, shared, exists).ResourceVersion, settled.ResourceVersion)
}

func TestAChildWithoutTheLabelWakesItsOwner(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t).build().run(nil)
	configMap := &corev1.ConfigMap{ObjectMeta: named(s.namespace, "stock")}
	must(t, ctrl.SetControllerReference(s.owner, configMap, kube.Scheme))
	create(t, configMap)
	s.seen.await(t, "owner", "create ConfigMap")
	patch(t, configMap, `{"data":{"a":"b"}}`)
	s.seen.await(t, "owner", "update ConfigMap")
	remove(t, configMap)
	s.seen.await(t, "owner", "delete ConfigMap")
}

func TestFieldsDropsTheSameUpdatesOfALabelledChild(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	quiet := child(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "quiet")})
	last := child(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "last")})
	s.build().run(nil)
	for i := range 100 {
		patch(t, quiet, fmt.Sprintf(`{"metadata":{"annotations":{"round":"%d"}}}`, i))
	}
	patch(t, last, `{"data":{"a":"b"}}`)
	s.seen.await(t, "owner", "update ConfigMap "+s.namespace+"/last")
	// An update passes if its body is a second late, as it may be on a busy machine.
	if passed := slices.DeleteFunc(s.seen.take("owner"), func(line string) bool { return !strings.HasPrefix(line, "update ConfigMap "+s.namespace+"/quiet") }); len(passed) > 1 {
		t.Errorf("these passed: %q", passed)
	}
}

func TestViaReadsNoObjectToFindAnOwner(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	ours := oldChild(s, narrowed.ServiceAccountOwnsDeployment(), labelledDeployment(s.namespace, "ours"))
	_, pod := below(t, ours, nil)
	_, foreign := below(t, create(t, labelledDeployment(s.namespace, "foreign")), nil)
	s.build().run(nil)
	s.requests.take("")
	patchStatus(t, foreign, `{"phase":"Running"}`)
	patchStatus(t, pod, `{"phase":"Running"}`)
	s.seen.await(t, "owner", "update Pod "+s.namespace+"/ours")
	wantEqual(t, "Pods", childNames(s, narrowed.ServiceAccountOwnsPod()), []string{"ours"})
	wantEqual(t, "requests", s.requests.take(""), []string{"GET /api/v1/namespaces/" + s.namespace + "/pods"})
}

func TestLostChildrenCostNoDownloadOfForeignObjects(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	createMany(t, 1000, func(i int) client.Object {
		return &corev1.ConfigMap{ObjectMeta: named(s.namespace, fmt.Sprint("foreign-", i))}
	})
	var children []*corev1.ConfigMap
	for i := range 34 {
		children = append(children, child(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, fmt.Sprint("child-", i))}))
	}
	s.build().run(nil)
	s.requests.take("")
	last := create(t, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "last")})
	settle := func() {
		patch(t, last, fmt.Sprintf(`{"data":{"at":"%s"}}`, last.ResourceVersion))
		s.awaitCached(last)
	}

	for _, deleted := range children[:17] {
		remove(t, deleted)
	}
	settle()
	wantEqual(t, "children", len(childNames(s, configMaps)), 17)
	wantEqual(t, "requests after 17 deletions", s.requests.take(""), nil)

	for _, unlabelled := range children[17:] {
		patch(t, unlabelled, dropsCacheLabel)
	}
	settle()
	before := s.downloaded.Load()
	for range 2 {
		wantEqual(t, "children", len(childNames(s, configMaps)), 17)
	}
	wantEqual(t, "requests after 17 lost labels", len(s.requests.take("")), 17)
	if bytes := s.downloaded.Load() - before; bytes > 17*2048 {
		t.Errorf("downloaded %d bytes for 17 empty ConfigMaps", bytes)
	}
}

// This test is not parallel, so that no watch starts or fails in the middle of another test that counts requests.
func TestANarrowedKindWhoseCRDComesAndGoes(t *testing.T) {
	s, addons := newNarrowedSite(t).build().run(nil), narrowed.ServiceAccountOwnsAddon()
	wantEqual(t, "Addons", childNames(s, addons), nil)

	crd := envtest.CRDInstallOptions{Paths: []string{"../managers/crd/plant.example.com_addons.yaml"}, ErrorIfPathMissing: true, MaxTime: time.Minute}
	_, err := envtest.InstallCRDs(kube.Config, crd)
	must(t, err)
	ours := &plantv1.Addon{ObjectMeta: named(s.namespace, "ours")}
	must(t, ctrl.SetControllerReference(s.owner, ours, s.options.Scheme))
	cluster.Eventually(t, func() error { return s.client.Create(t.Context(), ours) })
	s.seen.await(t, "owner", "create Addon")

	// The watch hears nothing of this, so the cache still has the child's metadata, and no body.
	s.breaker.Break()
	definition := &metav1.PartialObjectMetadata{ObjectMeta: named("", "addons.plant.example.com")}
	definition.TypeMeta = metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}
	remove(t, definition)
	awaitGone(t, definition)
	wantEqual(t, "Addons after the CRD is gone", childNames(s, addons), nil)
}

func TestStrictIsASelector(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), strict.ServiceAccountOwnsConfigMap()
	child(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "new")})
	old := oldChild(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "old")})
	secret := create(t, &corev1.Secret{ObjectMeta: named(s.namespace, "named")})
	s.plan = strict.ManagerCache().Apply
	s.build().follow(configMaps).await(t, "owner", "")

	s.requests.take("")
	wantEqual(t, "children", childNames(s, configMaps), []string{"new"})
	wantEqual(t, "NotFound", apierrors.IsNotFound(s.client.Get(t.Context(), client.ObjectKeyFromObject(old), old)), true)
	wantEqual(t, "requests", s.requests.take(""), nil)
	// Nobody gives the label to an object that is only named.
	must(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(secret), secret))

	excluding := newNarrowedSite(t)
	excluding.options.Cache.DefaultLabelSelector = labels.SelectorFromSet(labels.Set{cacheLabelKey: "Helm"})
	must(t, strict.ManagerCache().Apply(&excluding.options))
	_, err := ctrl.NewManager(excluding.config, excluding.options)
	wantMention(t, err, cacheLabelKey+"=Helm", "except=core/v1.ConfigMap")
}

func TestCleanupUnderThePlan(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	children := []client.Object{
		oldChild(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.other, "old")}), child(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.other, "new")}),
	}
	s.build().run(nil)
	remove(t, s.owner)
	for _, cached := range []client.Reader{s.client, s.mgr.GetClient(), s.mgr.GetCache()} {
		_, err := configMaps.Cleanup(t.Context(), cached, s.client, s.owner)
		wantMention(t, err, "pass mgr.GetAPIReader()")
	}
	done, err := configMaps.Cleanup(t.Context(), s.mgr.GetAPIReader(), s.client, s.owner)
	must(t, err)
	wantEqual(t, "done", done, true)
	for _, obj := range children {
		awaitGone(t, obj)
	}
}
