package support

//support:needs catchup relation retry

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// relationSource is the complete watch for one relation. It registers the
// indexes, waits for the kinds that it needs, and only then lets events flow.
type relationSource struct {
	*relationWiring
	cache cache.Cache
	// starting and verify are a controller's, and may be nil. The first is called
	// by Start, and the second once the API server knows every kind.
	starting func(requestQueue) error
	verify   func() error
	retries  retryLoop

	mu   sync.Mutex
	stop context.CancelFunc
	// settled is closed once the controller need not wait any more. Until then, trouble says what holds it up.
	settled chan struct{}
	trouble error
}

func newRelationSource(relation Relation, informers cache.Cache) *relationSource {
	return &relationSource{relationWiring: relation.wire(informers), cache: informers}
}

// String names the source in the controller's logs.
func (s *relationSource) String() string {
	return s.description
}

// Start implements source.Source. It does not block.
func (s *relationSource) Start(ctx context.Context, queue requestQueue) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.cache == nil:
		return fmt.Errorf("%s: the cache is nil", s)
	case s.invalid != nil:
		return fmt.Errorf("%s: %w", s, s.invalid)
	case s.settled != nil:
		return fmt.Errorf("%s: already started; call Source once for each controller", s)
	case s.starting != nil:
		if err := s.starting(queue); err != nil {
			return fmt.Errorf("%s: %w", s, err)
		}
	case s.subscriptions != nil:
		return fmt.Errorf("%s: only its controller knows what Reconcile reads; use the controller's Complete, Builder or Sources", s)
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.settled = make(chan struct{})
	s.retries.added = make(chan struct{}, 1)
	s.retries.catchUp = func(ctx context.Context) bool { return s.catchUp(ctx, queue) }
	go s.retries.run(ctx)

	var arrivals []func()
	for _, index := range s.indexes {
		arrivals = append(arrivals, index.expect())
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
			s.catchUp(ctx, queue)
		default:
			logf.FromContext(ctx).WithName("predicate-gen").Error(err, "Failed to start an optional watch", "source", s.description)
		}
	}()
	return nil
}

// WaitForSync implements source.SyncingSource.
func (s *relationSource) WaitForSync(ctx context.Context) error {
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
func (s *relationSource) note(trouble error) bool {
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
func (s *relationSource) settle(result error) bool {
	if !s.note(result) {
		return false
	}
	close(s.settled)
	return true
}

func (s *relationSource) sync(ctx context.Context, queue requestQueue) error {
	log := logf.FromContext(ctx).WithName("predicate-gen").WithValues("source", s.description)
	// A CRD may be installed after the operator starts.
	for pace := (retryPace{}); ; {
		err := s.prepareCache(ctx)
		if err == nil {
			break
		}
		switch worthLogging := pace.failed(); {
		case ctx.Err() != nil:
		case s.optional && apimeta.IsNoMatchError(err):
			if s.settle(nil) {
				log.Info("The API server lacks an optional kind; its watch starts when the CRD is installed")
			}
		default:
			if s.note(err); worthLogging {
				log.Error(err, "Failed to start a watch; retrying")
			}
		}
		if !pace.wait(ctx) {
			return err
		}
	}
	if s.verify != nil {
		if err := s.verify(); err != nil {
			return err
		}
	}
	s.note(nil)

	var errs []error
	var started []source.SyncingSource
	for _, watch := range s.watches {
		watch.router.retries = &s.retries
		kind := source.Kind[client.Object](syncedCache{s.cache}, watch.object, newRoutingHandler[client.Object](watch.router), watch.filter)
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

// prepareCache registers the indexes, and waits for the kinds that the relation reads or watches, and no others.
func (s *relationSource) prepareCache(ctx context.Context) error {
	objects := append([]client.Object(nil), s.reads...)
	for _, watch := range s.watches {
		objects = append(objects, watch.object)
	}
	// All informers are started first, so that they sync side by side.
	var missing error
	informers := make([]cache.Informer, len(objects))
	for i, obj := range objects {
		var err error
		if informers[i], err = s.cache.GetInformer(ctx, obj, cache.BlockUntilSynced(false)); err != nil {
			missing = fmt.Errorf("watching %s: %w", kindNameOf(obj), err)
		}
	}
	waitingFor := func(obj client.Object) {
		if missing == nil {
			s.note(fmt.Errorf("still waiting for the cache of %s; check that the operator's role may list and watch that kind", kindNameOf(obj)))
		}
	}
	for _, index := range s.indexes {
		waitingFor(index.kind.object) // In old versions, a registration waits for its informer.
		if err := index.register(ctx, s.cache); err != nil {
			return err
		}
	}
	if missing != nil {
		return missing
	}
	for i, informer := range informers {
		for waitingFor(objects[i]); !informer.HasSynced() && !s.wholeCacheSyncsSoon(ctx); {
			if !sleepFor(ctx, time.Millisecond) {
				return ctx.Err()
			}
		}
	}
	return nil
}

// wholeCacheSyncsSoon is for a fake cache, whose informers need not say that they have synced.
func (s *relationSource) wholeCacheSyncsSoon(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	return s.cache.WaitForCacheSync(ctx)
}

// syncedCache keeps a source.Kind from waiting for informers that are none of its business.
type syncedCache struct {
	cache.Cache
}

func (syncedCache) WaitForCacheSync(context.Context) bool {
	return true
}
