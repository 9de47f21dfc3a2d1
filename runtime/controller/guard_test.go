package controller

import (
	"context"
	"errors"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// world is a manager with one Pod, whose cache shows a write only when the test says so.
type world struct {
	manager.Manager
	t     *testing.T
	guard *guard
	// live is the version on the API server, and cached is nil once the Pod is gone.
	live   int
	cached *corev1.Pod
	// failure is what Reconcile returns, and outage what the API server does.
	failure, outage error
	// during runs in Reconcile.
	during func()
}

var podKey = types.NamespacedName{Namespace: "ns", Name: "a"}

func newWorld(t *testing.T) *world {
	w := &world{t: t, live: 1, cached: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "a", ResourceVersion: "1"}}}
	w.guard = &guard{
		setup:    &Setup{Kind: &object.Kind{Object: &corev1.Pod{}}, Manager: w, causes: &causeLog{}, Guarded: func(types.NamespacedName) {}},
		matches:  func(obj client.Object) bool { return obj.GetLabels()["paused"] == "" },
		subjects: map[types.NamespacedName]*subject{},
	}
	return w
}

func (w *world) GetScheme() *runtime.Scheme  { return scheme.Scheme }
func (w *world) GetCache() cache.Cache       { return worldReader{world: w} }
func (w *world) GetAPIReader() client.Reader { return worldReader{world: w} }

// worldReader gets from the cache, and lists from the API server.
type worldReader struct {
	cache.Cache
	world *world
}

func (r worldReader) Get(_ context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	if r.world.cached == nil {
		return apierrors.NewNotFound(corev1.Resource("pods"), key.Name)
	}
	r.world.cached.DeepCopyInto(obj.(*corev1.Pod))
	return nil
}

func (r worldReader) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*metav1.PartialObjectMetadataList).Items = []metav1.PartialObjectMetadata{{ObjectMeta: metav1.ObjectMeta{Name: podKey.Name, ResourceVersion: strconv.Itoa(r.world.live)}}}
	return r.world.outage
}

// request sends a request through the guard, and requires that it reaches Reconcile, or not.
func (w *world) request(why string, want bool) reconcile.Result {
	w.t.Helper()
	reached := false
	result, _ := w.guard.around(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
		if reached = true; w.during != nil {
			w.during()
		}
		return reconcile.Result{}, w.failure
	})).Reconcile(context.Background(), reconcile.Request{NamespacedName: podKey})
	if reached != want {
		w.t.Fatalf("%s: reached Reconcile: %t", why, reached)
	}
	return result
}

// show caches a version whose update the predicate drops, and requires that a reconcile is owed, or not.
func (w *world) show(version int, want bool) {
	w.t.Helper()
	before := w.cached.DeepCopy()
	w.cached.ResourceVersion = strconv.Itoa(version)
	if isOwed := w.guard.dropped(before, w.cached); isOwed != want {
		w.t.Fatalf("version %d: a reconcile is owed: %t", version, isOwed)
	}
}

func TestAWriteThatNoReconcileMissedIsDropped(t *testing.T) {
	w := newWorld(t)
	w.request("the first request", true)
	w.live = 2
	w.show(2, false)
}

func TestAStaleReconcileIsFollowedByOneThatSeesBothWrites(t *testing.T) {
	w := newWorld(t)
	w.request("the first request", true)
	w.live = 3
	w.request("a request that finds version 1", true)
	w.show(2, true)
	w.request("the cache lacks the second write", false)
	w.show(3, true)
	w.request("the cache is current", true)

	// That reconcile writes too, and all comes to rest.
	w.live = 4
	w.show(4, false)
}

// A request that is turned away, or one that skips the delay, would end the back-off.
func TestAFailingReconcilerThatWritesKeepsItsBackOff(t *testing.T) {
	w := newWorld(t)
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	defer queue.ShutDown()
	_ = w.guard.setup.Starting(queue)
	w.failure, w.live = errors.New("try again"), 9
	w.request("the first request", true)
	w.request("its retry", true)
	w.show(2, false)
	w.during = func() { w.show(3, false) }
	w.request("a retry while the cache lags", true)
	if queue.Len() > 0 {
		t.Fatal("a reconcile was enqueued before its delay")
	}

	w.failure, w.during = nil, func() { w.show(4, false) }
	w.request("a retry that succeeds, and misses a write", true)
	if queue.Len() != 1 {
		t.Fatal("no reconcile follows")
	}
	w.during = nil
	w.request("the cache still lags", false)
	w.show(9, true)
	w.request("the cache is current", true)
}

func TestAnUnknownLiveVersionIsAskedForAgainAfterADelay(t *testing.T) {
	w := newWorld(t)
	w.request("the first request", true)
	w.request("the second", true)
	w.show(2, true)
	w.outage, w.during = errors.New("too many requests"), func() { w.show(3, false) }
	if result := w.request("nothing waits for an API server that fails", true); result.RequeueAfter == 0 {
		t.Error("no reconcile follows")
	}
	w.show(4, false)
}

func TestTheReconcileThatPausesSeesEveryEarlierWrite(t *testing.T) {
	w := newWorld(t)
	w.request("the first request", true)
	w.live, w.cached.ResourceVersion, w.cached.Labels = 3, "2", map[string]string{"paused": "true"}
	w.guard.passed(podKey)
	w.request("the cache lacks the first reconcile's write", false)
	w.show(3, true)
	w.request("the update that pauses", true)
	w.show(4, false)
	w.request("a child's event", false)
}

func TestAPausedSubjectIsReconciledOnlyForItsOwnEvents(t *testing.T) {
	w := newWorld(t)
	w.cached.Labels, w.failure = map[string]string{"paused": "true"}, errors.New("try again")
	w.guard.passed(podKey)
	w.request("the update that pauses", true)
	w.failure = nil
	w.request("its retry", true)
	w.request("a child's event", false)
	w.show(2, false)

	w.cached.Labels = nil
	w.show(3, true)
}

func TestADeletedSubjectIsReconciledAndForgotten(t *testing.T) {
	w := newWorld(t)
	w.cached.Labels = map[string]string{"paused": "true"}
	w.request("a child's event", false)
	w.cached = nil
	w.request("the subject is gone", true)
	if len(w.guard.subjects) > 0 {
		t.Errorf("the guard still holds %+v", w.guard.subjects[podKey])
	}
}
