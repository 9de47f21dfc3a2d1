package managers

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	widgetwatches "example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

func TestAMissingRightEndsTheManagerAndNamesTheKind(t *testing.T) {
	t.Parallel()
	s := newSite(t, userWithout(t, "deployments"), func(_ *site, opts *manager.Options) { opts.Controller.CacheSyncTimeout = 10 * time.Second })
	must(t, watches.MachineController().Complete(t.Context(), s.Manager, noting(s, watches.Causes)))
	err := s.failure()
	if wantError(t, err, "failed to wait for machine caches to sync"); startsSourcesTogether {
		wantError(t, err, "the cache of Deployment; check that the operator's role may list and watch that kind")
	}
}

// TestAWebhookListsAsSoonAsTheCacheRuns lists as a webhook may: on a standby
// replica, and before the manager has started anything but its cache.
func TestAWebhookListsAsSoonAsTheCacheRuns(t *testing.T) {
	t.Parallel()
	must(t, installWidgets())
	s := newOperator(t, "generated", "", electsALeader)
	s.leaseOfAnother()
	widget := create(t, s.newWidget())
	s.run()
	for {
		widgets, err := widgetwatches.WidgetByImage().List(t.Context(), s.GetClient(), widget.Spec.Image)
		if !errors.As(err, new(*cache.ErrCacheNotStarted)) {
			if err != nil || len(widgets) != 1 {
				t.Errorf("got %d Widgets and the error %v", len(widgets), err)
			}
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func TestALateCRDOfAChild(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	must(t, watches.CrateController().Complete(t.Context(), s.Manager, noting(s, watches.Causes)))
	s.run()
	time.Sleep(3 * time.Second)
	must(t, installCRD(plantCRD("parts")))

	crate, part := create(t, &plantv1.Crate{ObjectMeta: s.meta("crate")}), &plantv1.Part{ObjectMeta: s.meta("part")}
	must(t, watches.CrateOwnsPart().SetOwner(crate, part))
	cluster.Eventually(t, func() error { return kube.Client.Create(t.Context(), part) })
	s.reconciled.await(t, "crate: create Part part")
}

func TestASourceWaitsOnlyForItsOwnKinds(t *testing.T) {
	t.Parallel()
	s := newSite(t, userWithout(t, "secrets"))
	running, err := ctrl.NewControllerManagedBy(s.Manager).For(&plantv1.Machine{}).Build(noting(s, watches.Causes))
	must(t, err)
	s.run()
	machine := create(t, &plantv1.Machine{ObjectMeta: s.meta("own")})
	s.reconciled.await(t, "own reconciled")
	_, err = s.GetCache().GetInformer(t.Context(), &corev1.Secret{}, cache.BlockUntilSynced(false))
	must(t, err)

	source := watches.MachineOwnsDeployment().Source(s.GetCache())
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	must(t, running.Watch(source), source.WaitForSync(ctx))
	machine.Name = "absent" // Only the source can enqueue this one.
	child := newDeployment(s.meta("child"))
	must(t, watches.MachineOwnsDeployment().SetOwner(machine, child))
	create(t, child)
	s.reconciled.await(t, "absent reconciled")
}

// waitingIndexer registers as old versions of controller-runtime do: once its informer has synced.
type waitingIndexer struct {
	cache.Cache
	entered chan struct{}
}

func (w waitingIndexer) IndexField(ctx context.Context, obj client.Object, name string, keys client.IndexerFunc) error {
	close(w.entered)
	if _, err := w.GetInformer(ctx, obj); err != nil {
		return err
	}
	return w.Cache.IndexField(ctx, obj, name, keys)
}

func TestRegistrationsInTwoCachesAreIndependent(t *testing.T) {
	stuck, healthy := newSite(t, userWithout(t, "deployments")), newSite(t, kube.Config)
	for _, s := range []*site{stuck, healthy} {
		s.run()
		s.GetCache().WaitForCacheSync(t.Context())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	indexer, gaveUp := waitingIndexer{stuck.GetCache(), make(chan struct{})}, make(chan error, 1)
	go func() { gaveUp <- watches.MachineOwnsDeployment().Register(t.Context(), indexer) }()
	<-indexer.entered
	must(t, watches.MachineOwnsDeployment().Register(ctx, healthy.GetFieldIndexer()))
	if len(gaveUp) > 0 {
		t.Errorf("the other cache was not stuck: %v", <-gaveUp)
	}
}

func TestAKindThatDisagreesWithTheAPIServer(t *testing.T) {
	t.Parallel()
	const want = "Misfit has the scope Namespaced by its source, but Cluster on the API server; add this package-level marker, " +
		"and run predicate-gen again: // +kube:resource:for=example.com/widget-operator/test/managers/api/v1.Misfit,scope=Cluster"
	early := newSite(t, kube.Config)
	must(t, watches.MisfitController().Complete(t.Context(), early.Manager, noting(early, watches.Causes)))

	crd, err := os.ReadFile(plantCRD("misfits"))
	path := filepath.Join(t.TempDir(), "misfits.yaml")
	must(t, err, os.WriteFile(path, bytes.Replace(crd, []byte("scope: Namespaced"), []byte("scope: Cluster"), 1), 0o666), installCRD(path))

	wantError(t, early.failure(), want)
	late := newSite(t, kube.Config)
	wantError(t, watches.MisfitController().Complete(t.Context(), late.Manager, noting(late, watches.Causes)), want)
}

func TestAKindThatDisagreesWithTheScheme(t *testing.T) {
	t.Parallel()
	scheme, other := runtime.NewScheme(), schema.GroupVersion{Group: "works.example.com", Version: "v2"}
	scheme.AddKnownTypes(other, &plantv1.Machine{}, &plantv1.MachineList{})
	metav1.AddToGroupVersion(scheme, other)
	must(t, appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme))
	mgr, err := manager.New(kube.Config, manager.Options{Scheme: scheme, Metrics: server.Options{BindAddress: "0"}})
	must(t, err)
	_, err = watches.MachineController().Builder(t.Context(), mgr)
	if wantError(t, err, `/api/v1.Machine,group="works.example.com",version=v2`); err != nil && strings.Contains(err.Error(), "Deployment") {
		t.Errorf("a kind that agrees is blamed too: %v", err)
	}
}
