package support

//support:needs controllerstate indexrunner kindcheck source

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// controllerSetup turns a Controller's settings into watches. It does not change once it is in controllerState.
type controllerSetup struct {
	state     *controllerState
	name      string
	kind      *objectKind
	primary   eventFilter
	filter    predicate.Predicate
	relations []Relation
	indexes   []indexDefinition

	wirings []*relationWiring
	// manager is nil with Sources, where the watch on the controller's own kind is the user's.
	manager manager.Manager
	// subscribes says that a relation goes by what Reconcile reads.
	subscribes bool
}

func (s *controllerSetup) builder(mgr manager.Manager) (*builder.Builder, error) {
	if mgr == nil {
		return nil, errors.New("building a controller: the manager is nil")
	}
	s.manager = mgr
	s.state.scheme.CompareAndSwap(nil, mgr.GetScheme())
	// This source has no watch. It holds Reconcile back until the indexes are there.
	own := &relationSource{cache: mgr.GetCache(), starting: s.state.starting(nil), relationWiring: &relationWiring{
		description: s.kind.gvk.Kind + " indexes", stated: []*objectKind{s.kind}, indexes: s.indexes, reads: []client.Object{s.kind.newObject()},
	}}
	sources := append(s.sources(mgr.GetCache()), own)

	primary := &controllerFilter{eventFilter: s.primary, setup: s, watch: &kindWatch{object: s.kind.newObject(), router: &eventRouter{
		kind: s.kind,
		find: func(_ context.Context, obj client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			return append(keys, client.ObjectKeyFromObject(obj)), nil
		},
	}}}
	controller := builder.ControllerManagedBy(mgr).Named(s.name).For(s.kind.newObject(), builder.WithPredicates(s.explained(primary)))
	var indexes []indexDefinition
	for _, relation := range sources {
		if relation.invalid != nil {
			return nil, fmt.Errorf("%s: %w", relation, relation.invalid)
		}
		// The check runs again when the watch starts, for a CRD that comes late.
		relation.verify = func() (err error) {
			for _, kind := range relation.stated {
				err = errors.Join(err, checkKind(kind, mgr.GetScheme(), mgr.GetRESTMapper()))
			}
			return err
		}
		if err := relation.verify(); err != nil {
			return nil, err
		}
		controller, indexes = controller.WatchesRawSource(relation), append(indexes, relation.indexes...)
	}
	return controller, addIndexRunner(mgr, indexes)
}

func (s *controllerSetup) sources(informers cache.Cache) (sources []*relationSource) {
	for _, relation := range s.relations {
		wired := newRelationSource(relation, informers)
		if subject := wired.subject; subject != nil && reflect.TypeOf(subject.object) != reflect.TypeOf(s.kind.object) {
			wired.invalid = fmt.Errorf("it wakes each %T, and this is a controller of %T", subject.object, s.kind.object)
		}
		wired.subject, wired.starting = s.kind, s.state.starting(wired.relationWiring)
		for _, watch := range wired.watches {
			watch.router.explain = s.state.explainer(watch.router, watch.filter)
			watch.filter = &controllerFilter{eventFilter: watch.filter, setup: s, watch: watch}
		}
		s.subscribes = s.subscribes || wired.subscriptions != nil
		s.wirings, sources = append(s.wirings, wired.relationWiring), append(sources, wired)
	}
	s.state.setup.Store(s)
	return sources
}

// explained returns the predicate for the controller's own kind. It also notes
// what it passes, because the builder allows no handler of ours there.
func (s *controllerSetup) explained(filter *controllerFilter) predicate.Predicate {
	filter.isOwn = true
	explain := s.state.explainer(filter.watch.router, filter)
	noted := func(passed bool, kind EventKind, before, after client.Object) bool {
		if passed && !isNilObject(after) {
			explain(kind, before, after, []types.NamespacedName{client.ObjectKeyFromObject(after)})
		}
		return passed
	}
	return predicate.Funcs{
		CreateFunc:  func(e event.CreateEvent) bool { return noted(filter.Create(e), EventCreate, e.Object, e.Object) },
		DeleteFunc:  func(e event.DeleteEvent) bool { return noted(filter.Delete(e), EventDelete, e.Object, e.Object) },
		GenericFunc: func(e event.GenericEvent) bool { return noted(filter.Generic(e), EventGeneric, e.Object, e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool {
			return noted(filter.Update(e), updateKind(e.ObjectOld, e.ObjectNew), e.ObjectOld, e.ObjectNew)
		},
	}
}

// controllerFilter is a watch's predicate behind the controller's Filter. It shows Audit the updates that it drops.
type controllerFilter struct {
	eventFilter
	setup *controllerSetup
	watch *kindWatch
	// isOwn is set for the watch on the controller's own kind.
	isOwn bool
}

// noteSubject tells the subscriptions that one of the controller's own objects came or went.
func (f *controllerFilter) noteSubject(obj client.Object, exists bool) {
	if !f.isOwn || isNilObject(obj) {
		return
	}
	for _, wiring := range f.setup.wirings {
		if wiring.subscriptions != nil {
			wiring.subscriptions.noteSubject(client.ObjectKeyFromObject(obj), exists)
		}
	}
}

func (f *controllerFilter) usersFilter() predicate.Predicate {
	return bothFilters(f.setup.filter, f.eventFilter.usersFilter())
}

func (f *controllerFilter) Create(e event.CreateEvent) bool {
	f.noteSubject(e.Object, true)
	return (f.setup.filter == nil || f.setup.filter.Create(e)) && f.eventFilter.Create(e)
}

func (f *controllerFilter) Delete(e event.DeleteEvent) bool {
	f.noteSubject(e.Object, false)
	return (f.setup.filter == nil || f.setup.filter.Delete(e)) && f.eventFilter.Delete(e)
}

func (f *controllerFilter) Generic(e event.GenericEvent) bool {
	return (f.setup.filter == nil || f.setup.filter.Generic(e)) && f.eventFilter.Generic(e)
}

func (f *controllerFilter) Update(e event.UpdateEvent) bool {
	if f.setup.filter != nil && !f.setup.filter.Update(e) {
		return false
	}
	passed, reason := f.judgeUpdate(e)
	if passed || reason != ReasonUnchanged && reason != "" {
		return passed
	}
	// Until this update was cached, a change to the new targets led nowhere.
	if f.isOwn && slices.ContainsFunc(f.setup.wirings, func(w *relationWiring) bool { return w.redirected != nil && w.redirected(e.ObjectOld, e.ObjectNew) }) {
		return true
	}
	if audit := f.setup.state.audit.Load(); audit != nil && reason == ReasonUnchanged {
		audit.dropped(f.watch.router, f.markerText(), e.ObjectOld, e.ObjectNew)
	}
	return false
}
