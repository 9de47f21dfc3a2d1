package support

//support:needs handler retry

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// relationSource is the complete watch for one relation. It registers the
// indexes, waits for the kinds that its handlers read, and only then lets
// events flow.
type relationSource struct {
	name     string
	cache    cache.Cache
	register func(context.Context, client.FieldIndexer) error
	reads    []*objectKind
	watches  []kindWatch
	retries  retryLoop

	mu      sync.Mutex
	stop    context.CancelFunc
	synced  chan struct{}
	lastErr error
}

// kindWatch is one informer's part in a relation.
type kindWatch struct {
	object    client.Object
	router    *eventRouter
	predicate predicate.Predicate
	// paths lists what an update changed.
	paths func(before, after client.Object) []string
}

// String names the source in the controller's logs.
func (s *relationSource) String() string {
	return s.name
}

// Start implements source.Source. It does not block.
func (s *relationSource) Start(ctx context.Context, queue requestQueue) error {
	if s.cache == nil {
		return fmt.Errorf("%s: the cache is nil", s.name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.synced != nil {
		return fmt.Errorf("%s: already started; call Source once for each controller", s.name)
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.synced = make(chan struct{})
	s.retries.added = make(chan struct{}, 1)
	go s.retries.run(ctx)
	go func() {
		defer close(s.synced)
		s.setErr(s.sync(ctx, queue))
	}()
	return nil
}

// WaitForSync implements source.SyncingSource.
func (s *relationSource) WaitForSync(ctx context.Context) error {
	s.mu.Lock()
	synced, stop := s.synced, s.stop
	s.mu.Unlock()
	if synced == nil {
		return fmt.Errorf("%s: not started", s.name)
	}
	select {
	case <-synced:
	case <-ctx.Done():
	}
	// If both happened, the sync counts: a working watch must not be stopped.
	var timeout error
	select {
	case <-synced:
	default:
		defer stop()
		timeout = ctx.Err()
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // The manager is stopping, which is no failure.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := errors.Join(timeout, s.lastErr); err != nil {
		return fmt.Errorf("%s did not sync: %w", s.name, err)
	}
	return nil
}

func (s *relationSource) setErr(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastErr = err
}

func (s *relationSource) sync(ctx context.Context, queue requestQueue) error {
	// A CRD may be installed a little after the operator starts.
	for delay := 100 * time.Millisecond; ; delay = min(2*delay, maxRetryDelay) {
		err := s.prepareCache(ctx)
		if err == nil {
			break
		}
		if ctx.Err() == nil {
			s.setErr(err)
			logf.FromContext(ctx).WithName("predicate-gen").Error(err, "Cannot start a watch; retrying", "source", s.name)
		}
		if !sleepFor(ctx, delay) {
			return err
		}
	}
	s.setErr(nil)

	var errs []error
	var started []source.SyncingSource
	for _, watch := range s.watches {
		watch.router.retry = s.retries.add
		kind := source.Kind(s.cache, watch.object, newRoutingHandler[client.Object](watch.router), watch.predicate)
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

func (s *relationSource) prepareCache(ctx context.Context) error {
	if err := s.register(ctx, s.cache); err != nil {
		return err
	}
	for _, kind := range s.reads {
		if _, err := s.cache.GetInformer(ctx, kind.newObject()); err != nil {
			return fmt.Errorf("watching %s: %w", kind.gvk.Kind, err)
		}
	}
	if !s.cache.WaitForCacheSync(ctx) {
		return errors.New("the cache did not sync")
	}
	return nil
}
