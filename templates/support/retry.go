package support

import (
	"context"
	"sync"
	"time"

	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

const maxRetryDelay = 10 * time.Second

// retryLoop repeats failed lookups until they succeed, off the informers' goroutines.
type retryLoop struct {
	added chan struct{}

	mu      sync.Mutex
	pending map[string]func(context.Context) error
}

// add schedules attempt, in place of any with the same key.
func (l *retryLoop) add(key string, attempt func(context.Context) error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		l.pending = map[string]func(context.Context) error{}
	}
	l.pending[key] = attempt
	select {
	case l.added <- struct{}{}:
	default:
	}
}

func (l *retryLoop) run(ctx context.Context) {
	const minDelay = 10 * time.Millisecond
	for delay := minDelay; ; {
		select {
		case <-ctx.Done():
			return
		case <-l.added:
		}
		if !sleepFor(ctx, delay) {
			return
		}
		if err := l.attemptAll(ctx); err == nil {
			delay = minDelay
		} else if ctx.Err() == nil {
			delay = min(2*delay, maxRetryDelay)
			logf.FromContext(ctx).WithName("predicate-gen").Error(err, "Still cannot tell whom an event concerns; retrying", "after", delay)
		}
	}
}

// attemptAll schedules again each attempt that fails, and returns one of their errors.
func (l *retryLoop) attemptAll(ctx context.Context) (failure error) {
	l.mu.Lock()
	batch := l.pending
	l.pending = nil
	l.mu.Unlock()
	for key, attempt := range batch {
		if err := attempt(ctx); err != nil {
			failure = err
			l.add(key, attempt)
		}
	}
	return failure
}

// sleepFor reports whether delay passed before ctx ended.
func sleepFor(ctx context.Context, delay time.Duration) bool {
	timer := time.NewTimer(delay)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
