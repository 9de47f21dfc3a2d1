package relation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
)

// Source is the complete watch for one relation. It registers the
// indexes, waits for the kinds that it needs, and only then lets events flow.
type Source struct {
	*Wiring
	// Cache holds the subjects, and the watched kinds unless In does.
	Cache cache.Cache
	// Starting and Verify are a controller's, and may be nil. The first is called
	// by Start, and the second once the API server knows every kind.
	Starting func(object.Queue) error
	Verify   func() error

	retries retryLoop

	mu   sync.Mutex
	stop context.CancelFunc
	// settled is closed once the controller need not wait any more. Until then, trouble says what holds it up.
	settled chan struct{}
	trouble error
}

// NewSource returns the watch of a relation on a cache.
func NewSource(relation Relation, informers cache.Cache) *Source {
	return &Source{Wiring: relation.wire(informers), Cache: informers}
}

// watched returns the cache of the watched kinds.
func (s *Source) watched() cache.Cache {
	return cmp.Or(s.In, s.Cache)
}

// String names the source in the controller's logs.
func (s *Source) String() string {
	return s.Description
}

// Start implements source.Source. It does not block.
func (s *Source) Start(ctx context.Context, queue object.Queue) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.Cache == nil:
		return fmt.Errorf("%s: the cache is nil", s)
	case s.Invalid != nil:
		return fmt.Errorf("%s: %w", s, s.Invalid)
	case s.settled != nil:
		return fmt.Errorf("%s: already started; call Source once for each controller", s)
	case s.Starting != nil:
		if err := s.Starting(queue); err != nil {
			return fmt.Errorf("%s: %w", s, err)
		}
	case s.Subscriptions != nil:
		return fmt.Errorf("%s: only its controller knows what Reconcile reads; use the controller's Complete, Builder or Sources", s)
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.settled = make(chan struct{})
	s.retries.added = make(chan struct{}, 1)
	s.retries.wakeAll = func(ctx context.Context) bool { return s.wakeAll(ctx, queue) }
	s.retries.mapAll = func(ctx context.Context) { s.mapAll(ctx, queue) }
	go s.retries.run(ctx)

	var arrivals []func()
	for _, definition := range s.Indexes {
		arrivals = append(arrivals, definition.Expect())
	}
	go func() {
		err := s.sync(ctx, queue)
		for _, arrived := range arrivals {
			arrived()
		}
		switch {
		case s.settle(err) || ctx.Err() != nil:
		case err == nil:
			// Reconcile may have read an object of the late kind that was gone again before the watch began.
			s.wakeAll(ctx, queue)
		default:
			object.Log(ctx).Error(err, "Failed to start an optional watch", "source", s.Description)
		}
	}()
	return nil
}

// WaitForSync implements source.SyncingSource.
func (s *Source) WaitForSync(ctx context.Context) error {
	s.mu.Lock()
	settled, stop := s.settled, s.stop
	s.mu.Unlock()
	if settled == nil {
		return fmt.Errorf("%s: not started", s)
	}
	// A stock source waits for every informer, and then blames its own kind. The
	// controller reports the first error, so this one, which knows the cause, is a little early.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/10, time.Second)))
		defer cancel()
	}
	select {
	case <-settled:
	case <-ctx.Done():
	}
	// If both happened, the sync counts: a working watch must not be stopped.
	var timeout error
	select {
	case <-settled:
	default:
		defer stop()
		timeout = ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case errors.Is(ctx.Err(), context.Canceled): // The manager is stopping, which is no failure.
		return nil
	case timeout != nil && s.trouble != nil:
		return fmt.Errorf("%s did not sync: %w: %w", s, timeout, s.trouble)
	case timeout != nil || s.trouble != nil:
		return fmt.Errorf("%s did not sync: %w", s, errors.Join(timeout, s.trouble))
	default:
		return nil
	}
}

// note sets trouble, unless the source has settled. It reports whether it did.
func (s *Source) note(trouble error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.settled:
		return false
	default:
		s.trouble = trouble
		return true
	}
}

// settle gives WaitForSync its result, and reports false if that has one already.
func (s *Source) settle(result error) bool {
	if !s.note(result) {
		return false
	}
	close(s.settled)
	return true
}

func (s *Source) sync(ctx context.Context, queue object.Queue) error {
	if err := s.awaitCache(ctx); err != nil {
		return err
	}
	if s.Verify != nil {
		if err := s.Verify(); err != nil {
			return err
		}
	}
	holder, held := s.watched(), s.Watches[0].Object
	if s.OfSubjects {
		holder, held = s.Cache, s.Subject.Object
	}
	probe := client.ObjectKey{Namespace: s.Namespace, Name: index.ImpossibleName}
	if s.Namespace != "" && index.IsOutsideCache(holder.Get(ctx, probe, held.DeepCopyObject().(client.Object))) {
		return fmt.Errorf("the cache leaves out namespace %q, so every event would be lost; add it to the cache's options", s.Namespace)
	}
	s.note(nil)

	var errs []error
	var started []source.SyncingSource
	for _, watch := range s.Watches {
		watch.Router.retries = &s.retries
		kind := source.Kind[client.Object](syncedCache{s.watched(), watch.InMetadata}, watch.Object, NewHandler[client.Object](watch.Router), watch.Gate.Predicate)
		if err := kind.Start(ctx, queue); err != nil {
			errs = append(errs, err)
			continue
		}
		started = append(started, kind)
	}
	for _, kind := range started {
		// A Kind reports when ctx ends, and in old versions leaks a goroutine if nobody listens.
		errs = append(errs, kind.WaitForSync(context.WithoutCancel(ctx)))
	}
	return errors.Join(errs...)
}

// awaitCache repeats prepareCache until it works, since a CRD may be installed after the operator starts.
func (s *Source) awaitCache(ctx context.Context) error {
	log := object.Log(ctx).WithValues("source", s.Description)
	if s.Optional {
		defer absent.Delete(s.Watches[0].Router.Kind.GVK)
	}
	return Retry(ctx, func(worthLogging bool) error {
		err := s.prepareCache(ctx)
		switch {
		case err == nil || ctx.Err() != nil:
		case s.Optional && apimeta.IsNoMatchError(err):
			absent.Store(s.Watches[0].Router.Kind.GVK, &sync.Map{})
			if s.settle(nil) {
				log.Info("The API server lacks an optional kind; its watch starts when the CRD is installed")
			}
		default:
			if s.note(err); worthLogging {
				log.Error(err, "Failed to start a watch; retrying")
			}
		}
		return err
	})
}

// prepareCache registers the indexes, and waits for the kinds that the relation reads or watches, and no others.
func (s *Source) prepareCache(ctx context.Context) error {
	objects := append([]client.Object(nil), s.Reads...)
	for _, watch := range s.Watches {
		objects = append(objects, watch.Object)
	}
	cacheOf := func(i int) cache.Cache {
		if i < len(s.Reads) {
			return s.Cache
		}
		return s.watched()
	}
	// All informers are started first, so that they sync side by side.
	var missing error
	informers := make([]cache.Informer, len(objects))
	for i, obj := range objects {
		var err error
		inMetadata := i >= len(s.Reads) && s.Watches[i-len(s.Reads)].InMetadata
		if informers[i], err = cacheOf(i).GetInformer(object.WithMetadataSufficing(ctx, inMetadata), obj, cache.BlockUntilSynced(false)); err != nil {
			missing = fmt.Errorf("watching %s: %w", object.KindNameOf(obj), err)
		}
	}
	waitingFor := func(obj client.Object) {
		if missing == nil {
			s.note(fmt.Errorf("still waiting for the cache of %s; check that the operator's role may list and watch that kind, and that a cache of your own was added to the manager", object.KindNameOf(obj)))
		}
	}
	for _, definition := range s.Indexes {
		waitingFor(definition.Kind.Object) // In old versions, a registration waits for its informer.
		if err := definition.Register(ctx, s.Cache); err != nil {
			return err
		}
	}
	if missing != nil {
		return missing
	}
	for i, informer := range informers {
		waitingFor(objects[i])
		hasSynced := func(ctx context.Context) (bool, error) {
			return informer.HasSynced() || wholeCacheSyncsSoon(ctx, cacheOf(i)), nil
		}
		if err := wait.PollUntilContextCancel(ctx, time.Millisecond, true, hasSynced); err != nil {
			return err
		}
	}
	return nil
}

// wholeCacheSyncsSoon is for a fake cache, whose informers need not say that they have synced.
func wholeCacheSyncsSoon(ctx context.Context, informers cache.Cache) bool {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	return informers.WaitForCacheSync(ctx)
}

// syncedCache keeps a source.Kind from waiting for informers that are none of its business.
type syncedCache struct {
	cache.Cache
	inMetadata bool
}

func (c syncedCache) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	return c.Cache.GetInformer(object.WithMetadataSufficing(ctx, c.inMetadata), obj, opts...)
}

func (syncedCache) WaitForCacheSync(context.Context) bool {
	return true
}

// wakeAll stands in for events that may have been missed. It enqueues every subject, if their kind is known.
func (s *Source) wakeAll(ctx context.Context, queue object.Queue) bool {
	return s.Subject != nil && eachCached(ctx, s.Cache, s.Subject.New(), func(obj client.Object) {
		queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
	})
}

// mapAll routes each watched object again.
func (s *Source) mapAll(ctx context.Context, queue object.Queue) {
	for _, watch := range s.Watches {
		eachCached(ctx, syncedCache{s.watched(), watch.InMetadata}, watch.Object, func(obj client.Object) { watch.Router.route(ctx, object.EventResync, obj, obj, queue) })
	}
}

// eachCached visits the objects of one informer without a read, since reads
// are what fails. It reports whether it saw them all.
func eachCached(ctx context.Context, informers cache.Informers, kind client.Object, visit func(client.Object)) bool {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return false
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { visit(obj.(client.Object)) }})
	if err != nil {
		return false
	}
	complete := toolscache.WaitForCacheSync(ctx.Done(), registration.HasSynced)
	return informer.RemoveEventHandler(registration) == nil && complete
}
