package relation

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/bits"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/predicategen/predicate-gen/runtime/object"
)

const (
	// maxRetries bounds the lookups that wait for another attempt.
	maxRetries = 4096
	// maxPause is the longest time between two attempts. A lookup is also given this long for an object to reach the cache.
	maxPause = 5 * time.Second
)

// Retry calls attempt, ever more slowly, until it returns nil or ctx ends. It tells attempt
// ever more seldom that a failure is worth logging, so that a fault that lasts does not fill the log.
func Retry(ctx context.Context, attempt func(worthLogging bool) error) error {
	var count uint
	pace := wait.Backoff{Duration: 10 * time.Millisecond, Factor: 2, Steps: math.MaxInt, Cap: maxPause}
	return pace.DelayFunc().Until(ctx, true, true, func(context.Context) (bool, error) {
		count++
		return attempt(bits.OnesCount(count) == 1) == nil, nil
	})
}

// retryLoop repeats failed lookups until they succeed, off the informers' goroutines.
type retryLoop struct {
	added chan struct{}
	// wakeAll enqueues every subject, and reports whether it could. If not, mapAll maps every watched object again.
	wakeAll func(context.Context) bool
	mapAll  func(context.Context)

	mu         sync.Mutex
	pending    map[string]*pendingRetry
	overflowed bool
}

type pendingRetry struct {
	attempt func(context.Context) error
	since   time.Time
}

// add schedules attempt, in place of any with the same key. It reports whether no other was waiting.
func (l *retryLoop) add(key string, attempt func(context.Context) error) (first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if first = len(l.pending) == 0; first {
		l.pending = map[string]*pendingRetry{}
	}
	if len(l.pending) < maxRetries || l.pending[key] != nil {
		l.pending[key] = &pendingRetry{attempt, time.Now()}
	} else {
		l.overflowed = true
	}
	select {
	case l.added <- struct{}{}:
	default:
	}
	return first
}

func (l *retryLoop) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.added:
		}
		start := time.Now()
		_ = Retry(ctx, func(worthLogging bool) error { // Only the end of ctx makes it fail.
			err := l.attemptAll(ctx)
			// The first failure was logged with its event.
			if err != nil && worthLogging && time.Since(start) > time.Second && ctx.Err() == nil {
				object.Log(ctx).Error(err, "Still failing to map events to reconcile requests; retrying")
			}
			return err
		})
	}
}

// attemptAll forgets each attempt that succeeds, and returns the error of one that is still failing.
func (l *retryLoop) attemptAll(ctx context.Context) (failure error) {
	l.mu.Lock()
	batch, overflowed := maps.Clone(l.pending), l.overflowed
	l.overflowed = false
	l.mu.Unlock()

	switch {
	case overflowed && l.wakeAll(ctx):
		l.forget(batch)
		// An error keeps the pace slow while the fault lasts.
		return errors.New("too many lookups failed to retry each, so every object was enqueued")
	case overflowed:
		object.Log(ctx).Error(nil, "Too many lookups failed to retry each, so a deletion or an object's earlier state may be lost", "limit", maxRetries)
		l.mapAll(ctx)
	}
	var gone error
	for key, retry := range batch {
		// A NotFound that lasts is about a deleted object, so no later attempt can tell whom the event concerned.
		if err := retry.attempt(ctx); apierrors.IsNotFound(err) && time.Since(retry.since) >= maxPause {
			gone = err
		} else if err != nil {
			failure = err
			delete(batch, key)
		}
	}
	if l.forget(batch); gone != nil && !l.wakeAll(ctx) {
		object.Log(ctx).Error(gone, "An event wakes nobody, because its lookup needs an object that is gone; a generated controller would enqueue all of its objects")
	}
	return failure
}

// forget removes some retries, unless a later event has replaced them.
func (l *retryLoop) forget(done map[string]*pendingRetry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.pending, func(key string, retry *pendingRetry) bool { return done[key] == retry })
}
