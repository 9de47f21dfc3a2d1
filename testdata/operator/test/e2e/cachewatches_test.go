package e2e

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"example.com/widget-operator/test/cluster"
	gadgets "example.com/widget-operator/test/e2e/api/v1/watches"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// wantStartError requires that a manager fails well before its controllers would give up waiting for the cache.
func wantStartError(t *testing.T, mgr ctrl.Manager, texts ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	wantMention(t, mgr.Start(ctx), texts...)
}

func TestABlindWatchStopsTheManager(t *testing.T) {
	t.Parallel()
	stock := func(s *narrowedSite) *builder.Builder {
		return ctrl.NewControllerManagedBy(s.mgr).For(&corev1.ServiceAccount{})
	}
	for name, test := range map[string]struct {
		kind  string
		setUp func(*narrowedSite) error
	}{
		"NewMapping": {"ConfigMap", func(s *narrowedSite) error {
			owners := narrowed.ServiceAccountController()
			owners.Client(s.client)
			return owners.Watch(narrowed.NewMapping(&corev1.ConfigMap{}, func(context.Context, client.Reader, *corev1.ConfigMap) ([]types.NamespacedName, error) {
				return nil, nil
			})).Complete(s.Context(), s.mgr, &s.seen)
		}},
		"another package's controller": {"Secret", func(s *narrowedSite) error { return gadgets.GadgetController().Complete(s.Context(), s.mgr, &s.seen) }},
		"For": {"Pod", func(s *narrowedSite) error {
			return ctrl.NewControllerManagedBy(s.mgr).For(&corev1.Pod{}).Complete(&s.seen)
		}},
		"Owns": {"ConfigMap", func(s *narrowedSite) error { return stock(s).Owns(&corev1.ConfigMap{}).Complete(&s.seen) }},
		"WatchesMetadata": {"Secret", func(s *narrowedSite) error {
			return stock(s).WatchesMetadata(&corev1.Secret{}, &handler.EnqueueRequestForObject{}).Complete(&s.seen)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newNarrowedSite(t).build()
			must(t, test.setUp(s))
			wantStartError(t, s.mgr, "except=core/v1."+test.kind, "test/narrowed/watches")
		})
	}
}

func TestAStockWatchThatAsksForLabelledObjects(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t).build()
	children := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Labels: narrowed.ManagerCache().Labels()}}
	must(t, ctrl.NewControllerManagedBy(s.mgr).For(&corev1.LimitRange{}).Watches(children, &handler.EnqueueRequestForObject{}).Complete(&s.seen))
	cluster.Run(t, s.mgr)
	child(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "ours")})
	s.seen.await(t, "ours", "reconciled")
}

// This test is not parallel, so that no watch starts in the middle of another test that counts requests.
func TestANarrowedKindWhoseCRDComesLate(t *testing.T) {
	s, addons := newNarrowedSite(t).build().run(nil), narrowed.ServiceAccountOwnsAddon()
	wantEqual(t, "Addons", childNames(s, addons), nil)

	crd := envtest.CRDInstallOptions{Paths: []string{"../managers/crd/plant.example.com_addons.yaml"}, ErrorIfPathMissing: true, MaxTime: time.Minute}
	_, err := envtest.InstallCRDs(kube.Config, crd)
	must(t, err)

	ours := &plantv1.Addon{ObjectMeta: named(s.namespace, "ours")}
	must(t, addons.SetOwner(s.owner, ours))
	cluster.Eventually(t, func() error {
		return s.client.Create(t.Context(), &plantv1.Addon{ObjectMeta: named(s.namespace, "foreign")})
	})
	must(t, s.client.Create(t.Context(), ours))
	s.seen.await(t, "owner", "create Addon")
	wantEqual(t, "children", childNames(s, addons), []string{"ours"})
	wantEqual(t, "all Addons", listNames(t, s.client, &plantv1.AddonList{}), []string{"foreign", "ours"})
}
