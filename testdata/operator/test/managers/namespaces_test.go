package managers

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// addScanner creates a Scanner that selects the ConfigMaps of addSelected, and names one called "named".
func addScanner(t *testing.T, namespace, name string) *plantv1.Scanner {
	return create(t, &plantv1.Scanner{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, ConfigMap: "named", Selector: map[string]string{"scan": "yes"}})
}

// addSelected creates a ConfigMap that a Scanner selects. With an owner, it is a child too.
func addSelected(t *testing.T, namespace string, owner *plantv1.Scanner) {
	selected := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "selected", Labels: map[string]string{"scan": "yes"}}}
	if owner != nil {
		must(t, watches.ScannerOwnsConfigMap().SetOwner(owner, selected))
	}
	create(t, selected)
}

// runScanners runs the controller until it has reconciled a Scanner.
func (s *site) runScanners(name string) {
	byComplete(s, watches.ScannerController(), noting(s, watches.Causes))
	s.run()
	s.reconciled.await(s, name+" reconciled")
}

func TestATargetWhereNoSubjectIsCachedIsNoFailure(t *testing.T) {
	t.Parallel()
	outside := kube.Namespace(t)
	s := newSite(t, kube.Config, func(s *site, opts *manager.Options) {
		opts.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Namespaces: map[string]cache.Config{s.namespace: {}, outside: {}}}}
	})
	addScanner(t, outside, "outside")
	addScanner(t, s.namespace, "inside")
	s.runScanners("inside")
	for _, namespace := range []string{outside, s.namespace} {
		addSelected(t, namespace, nil)
		s.awaitCached(create(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "named"}}))
	}
	s.reconciled.await(t, "inside: create ConfigMap selected")
	s.reconciled.await(t, "inside: create ConfigMap named")
	s.logs.awaitRest(t, moment)
	s.reconciled.want(t, 0, "outside")
	s.logs.want(t, 0, `"error"=`)
	s.logs.want(t, 0, "retrying")
}

func TestAListInANamespaceOutsideTheCacheFails(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	outside := addScanner(t, kube.Namespace(t), "outside")
	addSelected(t, outside.Namespace, outside)
	addScanner(t, s.namespace, "inside")
	s.runScanners("inside")

	_, err := watches.ScannerSelectsConfigMap().List(t.Context(), s.GetClient(), outside)
	wantError(t, err, "unknown namespace for the cache")
	_, err = watches.ScannerOwnsConfigMap().List(t.Context(), s.GetClient(), outside)
	wantError(t, err, "unknown namespace for the cache")
}

// cachingAllOtherNamespaces caches the site's namespace by its name, and the rest under cache.AllNamespaces.
// Before v0.19.7 and v0.20.3, such a cache refuses a List in one of the rest, with the words for a namespace that it lacks.
func cachingAllOtherNamespaces(_ *site, opts *manager.Options) {
	opts.Cache.DefaultNamespaces[cache.AllNamespaces] = cache.Config{}
}

func TestATargetAmongAllOtherNamespacesWakesItsSubject(t *testing.T) {
	t.Parallel()
	s, other := newSite(t, kube.Config, cachingAllOtherNamespaces), kube.Namespace(t)
	// The cache also holds the Scanners of other tests.
	addScanner(t, other, other)
	s.runScanners(other)
	create(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: other, Name: "named"}})
	s.reconciled.await(t, other+": create ConfigMap "+other+"/named")
	addSelected(t, other, nil)
	s.reconciled.await(t, other+": create ConfigMap "+other+"/selected")
}

func TestAListAmongAllOtherNamespacesFindsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	s, other := newSite(t, kube.Config, cachingAllOtherNamespaces), kube.Namespace(t)
	scanner := addScanner(t, other, other)
	addSelected(t, other, scanner)
	addSelected(t, s.namespace, nil)
	addSelected(t, kube.Namespace(t), nil)
	s.runScanners(other)

	for name, list := range map[string]func(context.Context, client.Reader, *plantv1.Scanner) ([]*corev1.ConfigMap, error){
		"selects": watches.ScannerSelectsConfigMap().List,
		"owns":    watches.ScannerOwnsConfigMap().List,
	} {
		if found, err := onlyObject(list(t.Context(), s.GetClient(), scanner)); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if found.GetNamespace() != other {
			t.Errorf("%s: got a ConfigMap in %s, want one in %s", name, found.GetNamespace(), other)
		}
	}
}
