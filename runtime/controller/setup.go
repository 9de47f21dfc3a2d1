package controller

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
	"github.com/predicategen/predicate-gen/runtime/shape"
)

// Setup is a controller's watches. Only an Observer changes it, in SetUp.
type Setup struct {
	Kind *object.Kind
	// Sources holds the watch of each relation.
	Sources []*relation.Source
	// Manager and Own are nil with Sources, where the watch on the controller's own kind is the user's.
	Manager manager.Manager
	Own     *relation.Watch

	// Extra holds the observers' own sources.
	Extra []source.Source

	// Dropped is told of an update that is dropped as unchanged, even if the guard then passes it.
	Dropped func(watch *relation.Watch, after client.Object)
	// Guarded is told when the guard turns a request away, or passes a dropped update after all.
	Guarded func(types.NamespacedName)
	// Deleted is told when one of the controller's own objects leaves the cache. It and Dropped may be nil.
	Deleted func(types.NamespacedName)

	name string
	// narrow is the controller's Filter, and ownNarrow the same, counted as its own kind's.
	narrow, ownNarrow predicate.Predicate
	causes            *causeLog
	indexes           []index.Definition
	guard             *guard
	queue             atomic.Pointer[object.Queue]
}

// Enqueue adds a request to the controller's queue, and reports whether that has started.
func (s *Setup) Enqueue(key types.NamespacedName) bool {
	queue := s.queue.Load()
	if queue != nil {
		(*queue).Add(reconcile.Request{NamespacedName: key})
	}
	return queue != nil
}

// SeesReconciles reports whether the reconciler was wrapped in WithCauses.
func (s *Setup) SeesReconciles() bool {
	return s.causes != nil && s.causes.wanted.Load()
}

// IsGone reports whether the cache is known to lack one of the controller's own objects.
func (s *Setup) IsGone(ctx context.Context, key types.NamespacedName) bool {
	if s.Manager == nil {
		return false
	}
	err := s.Manager.GetCache().Get(ctx, key, s.Kind.New())
	return apierrors.IsNotFound(err) || index.IsOutsideCache(err)
}

// Starting is what each source calls when it starts.
func (s *Setup) Starting(queue object.Queue) error {
	s.queue.Store(&queue)
	return nil
}

func (s *Setup) add(watches *relation.Source) {
	if subject := watches.Subject; subject != nil {
		// An index on the subject is only as current as the informer of its form.
		theirs, ours := subject.Typed().Object, s.Kind.Typed().Object
		if reflect.TypeOf(theirs) == reflect.TypeOf(ours) && watches.Redirected != nil {
			theirs, ours = subject.Object, s.Kind.Object
		}
		if reflect.TypeOf(theirs) != reflect.TypeOf(ours) {
			watches.Invalid = fmt.Errorf("it wakes each %T, and this is a controller of %T", theirs, ours)
		}
	}
	if watches.Subject = s.Kind; watches.Subscriptions == nil { // One that has them starts only with its Observer.
		watches.Starting = s.Starting
	}
	for _, watch := range watches.Watches {
		s.adopt(watch)
	}
	s.Sources = append(s.Sources, watches)
}

// adopt puts a watch behind the controller's Filter, and has what it passes and drops noted.
func (s *Setup) adopt(watch *relation.Watch) {
	count := s.counter(watch.Router.Kind.GVK.Kind)
	watch.Gate.Counted(count)
	gate, narrow := watch.Gate, filter.Counting(s.narrow, count)
	watch.Router.Explain = func(kind object.EventKind, before, after client.Object, keys []types.NamespacedName) {
		if object.IsNil(before) || object.IsNil(after) {
			return
		}
		s.causes.note(kind, watch, before, after, keys)
	}
	watch.InMetadata = watch.InMetadata && s.narrow == nil
	watch.Gate.Predicate = filter.Both(narrow, predicate.Funcs{
		CreateFunc: gate.Create, DeleteFunc: gate.Delete, GenericFunc: gate.Generic,
		UpdateFunc: func(e event.UpdateEvent) bool {
			passed, reason := gate.Judge(e)
			if reason == filter.ReasonUnchanged && !passed && s.Dropped != nil {
				s.Dropped(watch, e.ObjectNew)
			}
			return passed
		},
	})
}

func (s *Setup) addOwn(gate filter.Gate, indexes []index.Definition) {
	s.Own = &relation.Watch{Object: s.Kind.New(), Gate: gate, Router: &relation.Router{
		Kind: s.Kind,
		Find: func(_ context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			return append(keys, client.ObjectKeyFromObject(obj)), nil
		},
	}}
	s.adopt(s.Own)
	s.ownNarrow = filter.Counting(s.narrow, s.counter(s.Kind.GVK.Kind))
	s.indexes, s.guard = indexes, &guard{setup: s, matches: gate.Matches, subjects: map[types.NamespacedName]*subject{}}
}

// ownPredicate returns the predicate for the controller's own kind. It also notes
// what it passes, because the builder allows no handler of ours there.
func (s *Setup) ownPredicate() predicate.Predicate {
	own := s.Own.Gate
	noted := func(passed bool, kind object.EventKind, before, after client.Object) bool {
		if passed && !object.IsNil(after) {
			s.guard.passed(client.ObjectKeyFromObject(after))
			s.Own.Router.Explain(kind, before, after, []types.NamespacedName{client.ObjectKeyFromObject(after)})
		}
		return passed
	}
	return predicate.Funcs{
		CreateFunc:  func(e event.CreateEvent) bool { return noted(own.Create(e), object.EventCreate, e.Object, e.Object) },
		DeleteFunc:  func(e event.DeleteEvent) bool { return noted(own.Delete(e), object.EventDelete, e.Object, e.Object) },
		GenericFunc: func(e event.GenericEvent) bool { return noted(own.Generic(e), object.EventGeneric, e.Object, e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool {
			return noted(s.ownUpdatePasses(e), object.UpdateKind(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew)
		},
	}
}

func (s *Setup) ownUpdatePasses(e event.UpdateEvent) bool {
	passed, reason := false, filter.ReasonNotSelected
	if s.ownNarrow == nil || s.ownNarrow.Update(e) {
		passed, reason = s.Own.Gate.Judge(e)
	}
	// Until this update was cached, a change to the new targets led nowhere.
	redirects := func(r *relation.Source) bool { return r.Redirected != nil && r.Redirected(e.ObjectOld, e.ObjectNew) }
	if passed || (reason == filter.ReasonUnchanged || reason == "") && slices.ContainsFunc(s.Sources, redirects) {
		return true
	}
	isOwed := s.guard.dropped(e.ObjectOld, e.ObjectNew)
	if reason == filter.ReasonUnchanged && s.Dropped != nil {
		s.Dropped(s.Own, e.ObjectNew)
	}
	if isOwed {
		s.Guarded(client.ObjectKeyFromObject(e.ObjectNew))
	}
	return isOwed
}

func (s *Setup) builder(mgr manager.Manager) (*builder.Builder, error) {
	// This source holds Reconcile back until the indexes are there. It enqueues nothing,
	// and sees each deletion, which the builder's WithEventFilter may hide from For.
	deletions := predicate.NewPredicateFuncs(func(client.Object) bool { return false })
	deletions.DeleteFunc = func(e event.DeleteEvent) bool {
		if s.guard.deleted(client.ObjectKeyFromObject(e.Object)); s.Deleted != nil {
			s.Deleted(client.ObjectKeyFromObject(e.Object))
		}
		return false
	}
	own := &relation.Source{Cache: mgr.GetCache(), Starting: s.Starting, Wiring: &relation.Wiring{
		Description: s.Kind.GVK.Kind + " indexes",
		Stated:      []*object.Kind{s.Kind},
		Indexes:     s.indexes,
		Watches:     []*relation.Watch{{Object: s.Kind.New(), Router: &relation.Router{Kind: s.Kind}, Gate: filter.Gate{Predicate: deletions}}},
	}}

	b := builder.ControllerManagedBy(mgr).Named(s.name).For(s.Kind.New(), builder.WithPredicates(s.ownPredicate()))
	runner := &indexRunner{indexer: mgr.GetFieldIndexer()}
	for _, watches := range append(slices.Clip(s.Sources), own) {
		if watches.Invalid != nil {
			return nil, fmt.Errorf("%s: %w", watches, watches.Invalid)
		}
		// The check runs again when the watch starts, for a CRD that comes late.
		watches.Verify = func() (err error) {
			for _, kind := range watches.Stated {
				// Another cache may have a scheme of its own.
				if _, _, unknown := mgr.GetScheme().ObjectKinds(kind.Object); unknown == nil || watches.In == nil {
					err = errors.Join(err, relation.CheckKind(kind, mgr.GetScheme(), mgr.GetRESTMapper()))
				}
			}
			return err
		}
		if err := watches.Verify(); err != nil {
			return nil, err
		}
		b, runner.indexes = b.WatchesRawSource(watches), append(runner.indexes, watches.Indexes...)
	}
	for _, extra := range s.Extra {
		b = b.WatchesRawSource(extra)
	}
	for _, definition := range runner.indexes {
		runner.arrivals = append(runner.arrivals, definition.Expect())
	}
	return b, s.Manager.Add(runner)
}

// wrappingManager is the manager that a Builder's controller is added to. It
// wraps that controller's reconciler, so that a builder is as safe as Complete.
type wrappingManager struct {
	manager.Manager
	wrap func(reconcile.Reconciler) reconcile.Reconciler
	// name gets the name that the builder gave the controller.
	name *string
}

// Wrapping returns a manager that takes only controllers, and gives each one's reconciler to wrap.
func Wrapping(mgr manager.Manager, wrap func(reconcile.Reconciler) reconcile.Reconciler) manager.Manager {
	return wrappingManager{mgr, wrap, new(string)}
}

// Add takes controller-runtime's controller, whose type is internal, and whose reconciler is its field Do.
func (m wrappingManager) Add(runnable manager.Runnable) error {
	do := shape.FieldOrZero(reflect.ValueOf(runnable), "Do")
	if !do.CanSet() || do.Type() != reflect.TypeFor[reconcile.Reconciler]() {
		return errors.New("this version of controller-runtime is too new for Builder, or for an Auditor's Manager; upgrade predicate-gen, or use Complete")
	}
	*m.name = shape.FieldOrZero(reflect.ValueOf(runnable), "Name").String()
	do.Set(reflect.ValueOf(m.wrap(do.Interface().(reconcile.Reconciler))))
	return m.Manager.Add(runnable)
}

// indexRunner registers indexes once a manager runs, leader or not, so that a
// webhook or a standby replica can list through them. A registration before that
// would start an informer, and a manager waits for ever for one that cannot sync.
type indexRunner struct {
	indexer  client.FieldIndexer
	indexes  []index.Definition
	arrivals []func()
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*indexRunner) NeedLeaderElection() bool {
	return false
}

// Start implements manager.Runnable. It leaves it to the controller's sources to report a failure.
func (r *indexRunner) Start(ctx context.Context) error {
	var group wait.Group
	for i, definition := range r.indexes {
		group.Start(func() {
			defer r.arrivals[i]()
			_ = relation.Retry(ctx, func(bool) error { return definition.Register(ctx, r.indexer) })
		})
	}
	group.Wait()
	return nil
}
