package managers

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// These patches decide whether a Pump is the controller's to reconcile.
const (
	pause    = `{"spec":{"paused":true}}`
	handOver = `{"spec":{"class":"theirs"}}`
	resume   = `{"spec":{"paused":false,"class":"ours"}}`
)

var waysToSetAside = map[string]string{"paused": pause, "foreign": handOver}

// station has two Pumps, each with a child, that name one Secret. The witness is
// never set aside, so its reconcile shows that the watch has delivered an event.
type station struct {
	*site
	pump                *plantv1.Pump
	child, witnessChild *corev1.ConfigMap
	secret              *corev1.Secret
	edits               int
}

func newStation(t *testing.T) *station {
	s := &station{site: newSite(t, kube.Config)}
	s.secret = create(t, &corev1.Secret{ObjectMeta: s.meta("shared")})
	add := func(name string) (*plantv1.Pump, *corev1.ConfigMap) {
		pump := create(t, &plantv1.Pump{ObjectMeta: s.meta(name), Spec: plantv1.PumpSpec{Class: "ours", Secret: s.secret.Name}})
		child := &corev1.ConfigMap{ObjectMeta: s.meta(name)}
		must(t, watches.PumpOwnsConfigMap().SetOwner(pump, child))
		return pump, create(t, child)
	}
	s.pump, s.child = add("pump")
	_, s.witnessChild = add("witness")
	return s
}

// Reconcile notes a line "name: state", and for the witness the edits that it sees.
func (s *station) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pump, state := &plantv1.Pump{}, "active"
	switch err := s.GetClient().Get(ctx, request.NamespacedName, pump); {
	case apierrors.IsNotFound(err):
		state = "gone"
	case err != nil:
		return reconcile.Result{}, err
	case pump.DeletionTimestamp != nil:
		state = fmt.Sprint("terminating ", len(pump.Finalizers))
	case pump.Spec.Paused || pump.Spec.Class != "ours":
		state = "set aside"
	}
	s.reconciled.add(request.Name + ": " + state)
	if request.Name == "witness" {
		for name, obj := range map[string]client.Object{"witness": &corev1.ConfigMap{}, "shared": &corev1.Secret{}} {
			if err := s.GetClient().Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, obj); err != nil {
				return reconcile.Result{}, err
			}
			s.reconciled.add("saw edit " + obj.GetAnnotations()["edit"] + ".")
		}
	}
	return reconcile.Result{}, nil
}

// start runs the controller until it has dealt with the objects that exist.
func (s *station) start(add setup) {
	add(s.site, watches.PumpController(), s)
	s.run()
	s.reconciled.await(s, "witness: active")
	s.edit(s.witnessChild)
	s.edit(s.secret)
}

// edit changes some objects in turn, of which the last wakes the witness, and waits for all that follows.
func (s *station) edit(objects ...client.Object) {
	s.Helper()
	for _, obj := range objects {
		s.edits++
		patch(s, obj, fmt.Sprintf(`{"metadata":{"annotations":{"edit":"%d"}}}`, s.edits))
	}
	s.reconciled.await(s, fmt.Sprintf("saw edit %d.", s.edits))
	s.reconciled.awaitRest(s, moment)
}

// wantReconciles requires that act causes a number of reconciles of the Pump.
func (s *station) wantReconciles(want int, cause string, act func()) {
	s.Helper()
	before := s.reconciled.count("pump: ")
	act()
	if got := s.reconciled.with("pump: ")[before:]; len(got) != want {
		s.Errorf("%s caused the reconciles %q, want %d", cause, got, want)
	}
}

// flip patches the Pump, and waits for a reconcile that sees it in a state.
func (s *station) flip(json, state string) {
	s.Helper()
	s.reconciled.awaitAfter(s, "pump: "+state, func() { patch(s, s.pump, json) })
	s.reconciled.awaitRest(s, moment)
}

func TestOnlyTheFlipReachesASubjectThatIsSetAside(t *testing.T) {
	t.Parallel()
	together(t, waysToSetAside, func(t *testing.T, setAside string) {
		together(t, allSetups, func(t *testing.T, add setup) {
			s := newStation(t)
			s.start(add)
			s.wantReconciles(1, "setting it aside", func() { s.flip(setAside, "set aside") })
			s.wantReconciles(0, "an edit of its child", func() { s.edit(s.child, s.witnessChild) })
			s.wantReconciles(0, "a change of its Secret", func() { s.edit(s.secret) })
			s.wantReconciles(1, "taking it back", func() { s.flip(resume, "active") })
			s.reconciled.awaitAfter(t, "pump: active", func() { s.edit(s.child, s.witnessChild) })
		})
	})
}

func TestARestartDoesNotReachASubjectThatIsSetAside(t *testing.T) {
	t.Parallel()
	together(t, waysToSetAside, func(t *testing.T, setAside string) {
		together(t, allSetups, func(t *testing.T, add setup) {
			s := newStation(t)
			patch(t, s.pump, setAside)
			s.wantReconciles(0, "the start", func() { s.start(add) })
			s.wantReconciles(1, "taking it back", func() { s.flip(resume, "active") })
		})
	})
}

func TestARequeueDoesNotReachASubjectThatIsSetAside(t *testing.T) {
	t.Parallel()
	together(t, waysToSetAside, func(t *testing.T, setAside string) {
		together(t, wrappingSetups, func(t *testing.T, add setup) {
			s := newStation(t)
			add(s.site, watches.PumpController(), reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
				_, err := s.Reconcile(ctx, request)
				return reconcile.Result{RequeueAfter: 20 * time.Millisecond}, err
			}))
			s.run()
			awaitRequeues := func(text string) {
				for range 10 {
					s.reconciled.awaitAfter(t, text, func() {})
				}
			}
			awaitRequeues("pump: active")
			s.reconciled.awaitAfter(t, "pump: set aside", func() { patch(t, s.pump, setAside) })
			awaitRequeues("witness: ")
			// One is the flip's. Another may have begun just before the cache showed it.
			if got := s.reconciled.count("pump: set aside"); got > 2 {
				t.Errorf("got %d reconciles after the flip", got)
			}
			patch(t, s.pump, resume)
			awaitRequeues("pump: active")
		})
	})
}

func TestAFlipThatWaitsForTheWorkerReachesReconcile(t *testing.T) {
	t.Parallel()
	together(t, waysToSetAside, func(t *testing.T, setAside string) {
		together(t, allSetups, func(t *testing.T, add setup) {
			s := newStation(t)
			free := make(chan struct{})
			add(s.site, watches.PumpController(), reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
				if request.Name == "slow" {
					s.reconciled.add("the worker is busy")
					select {
					case <-free:
					case <-ctx.Done():
					}
				}
				return s.Reconcile(ctx, request)
			}))
			s.run()
			s.reconciled.await(t, "pump: active")
			create(t, &plantv1.Pump{ObjectMeta: s.meta("slow"), Spec: plantv1.PumpSpec{Class: "ours"}})
			s.reconciled.await(t, "the worker is busy")
			patch(t, s.pump, setAside)
			// The predicate drops this update, which must not cancel the one before it.
			patch(t, s.pump, `{"spec":{"secret":"other"}}`)
			s.awaitCached(s.pump)
			close(free)
			s.reconciled.await(t, "pump: set aside")
		})
	})
}

// awaitCached returns once the manager's cache holds this version of obj.
func (s *site) awaitCached(obj client.Object) {
	s.Helper()
	cluster.Eventually(s, func() error {
		cached := obj.DeepCopyObject().(client.Object)
		if err := s.GetCache().Get(s.Context(), client.ObjectKeyFromObject(obj), cached); err != nil || cached.GetResourceVersion() == obj.GetResourceVersion() {
			return err
		}
		return fmt.Errorf("the cache holds version %s of %s, want %s", cached.GetResourceVersion(), obj.GetName(), obj.GetResourceVersion())
	})
}

func TestEachStepOfAPausedSubjectsDeletionReachesReconcile(t *testing.T) {
	t.Parallel()
	together(t, allSetups, func(t *testing.T, add setup) {
		s := newStation(t)
		patch(t, s.pump, `{"metadata":{"finalizers":["example.com/a","example.com/b"]},"spec":{"paused":true}}`)
		s.start(add)
		s.reconciled.awaitAfter(t, "pump: terminating 2", func() { must(t, kube.Client.Delete(t.Context(), s.pump)) })
		s.reconciled.awaitAfter(t, "pump: terminating 2", func() { s.edit(s.child, s.witnessChild) })
		s.flip(`{"metadata":{"finalizers":["example.com/a"]}}`, "terminating 1")
		s.flip(`{"metadata":{"finalizers":null}}`, "gone")
	})
}

func TestTheDeletionOfAForeignSubjectDoesNotReachReconcile(t *testing.T) {
	t.Parallel()
	together(t, allSetups, func(t *testing.T, add setup) {
		s := newStation(t)
		patch(t, s.pump, `{"metadata":{"finalizers":["example.com/a"]},"spec":{"class":"theirs"}}`)
		s.start(add)
		s.wantReconciles(0, "its deletion and an edit of its child", func() {
			must(t, kube.Client.Delete(t.Context(), s.pump), kube.Client.Get(t.Context(), client.ObjectKeyFromObject(s.pump), s.pump))
			s.awaitCached(s.pump)
			s.edit(s.child, s.witnessChild)
		})
	})
}

func TestASubjectThatIsNoLongerCachedReachesReconcile(t *testing.T) {
	t.Parallel()
	together(t, waysToSetAside, func(t *testing.T, setAside string) {
		together(t, allSetups, func(t *testing.T, add setup) {
			s := newStation(t)
			patch(t, s.pump, setAside)
			s.start(add)
			must(t, kube.Client.Delete(t.Context(), s.pump))
			if setAside == pause {
				s.reconciled.await(t, "pump: gone")
			}
			// The watch has delivered the deletion once it delivers a later event.
			create(t, &plantv1.Pump{ObjectMeta: s.meta("later"), Spec: plantv1.PumpSpec{Class: "ours"}})
			s.reconciled.await(t, "later: active")
			s.reconciled.awaitAfter(t, "pump: gone", func() { must(t, kube.Client.Delete(t.Context(), s.child)) })
		})
	})
}
