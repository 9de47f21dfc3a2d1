package support

//support:needs backoff

import (
	"context"
	"errors"
	"sync"

	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// maxRetries bounds the lookups that wait for another attempt.
const maxRetries = 4096

// retryLoop repeats failed lookups until they succeed, off the informers' goroutines.
type retryLoop struct {
	added chan struct{}
	// catchUp makes up for the lookups that found no room. If it
	// returns true, it has made up for those that are waiting too.
	catchUp func(context.Context) (all bool)

	mu         sync.Mutex
	pending    map[string]*pendingRetry
	overflowed bool
}

type pendingRetry struct {
	attempt func(context.Context) error
}

// add schedules attempt, in place of any with the same key. It reports whether no other was waiting.
func (l *retryLoop) add(key string, attempt func(context.Context) error) (first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if first = len(l.pending) == 0; first {
		l.pending = map[string]*pendingRetry{}
	}
	if len(l.pending) < maxRetries || l.pending[key] != nil {
		l.pending[key] = &pendingRetry{attempt}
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
		for pace := (retryPace{}); pace.wait(ctx); {
			err := l.attemptAll(ctx)
			if err == nil {
				break
			}
			// The first failure was logged with its event.
			if pace.failed() && pace.failures > 4 && ctx.Err() == nil {
				logf.FromContext(ctx).WithName("predicate-gen").Error(err, "Still failing to map events to reconcile requests; retrying", "attempts", pace.failures)
			}
		}
	}
}

// attemptAll forgets each attempt that succeeds, and returns the error of one that fails.
func (l *retryLoop) attemptAll(ctx context.Context) (failure error) {
	l.mu.Lock()
	batch, overflowed := make(map[string]*pendingRetry, len(l.pending)), l.overflowed
	for key, retry := range l.pending {
		batch[key] = retry
	}
	l.overflowed = false
	l.mu.Unlock()

	caughtUp := overflowed && l.catchUp(ctx)
	if overflowed && !caughtUp && ctx.Err() == nil {
		logf.FromContext(ctx).WithName("predicate-gen").Error(nil, "Too many lookups failed to retry each, so a deletion or an object's earlier state may be lost", "limit", maxRetries)
	}
	for key, retry := range batch {
		if !caughtUp {
			if err := retry.attempt(ctx); err != nil {
				failure = err
				continue
			}
		}
		l.mu.Lock()
		if l.pending[key] == retry {
			delete(l.pending, key)
		}
		l.mu.Unlock()
	}
	if caughtUp {
		return errRetryOverflow // That keeps the pace slow while the fault lasts.
	}
	return failure
}

var errRetryOverflow = errors.New("too many lookups failed to retry each, so every object was enqueued")
