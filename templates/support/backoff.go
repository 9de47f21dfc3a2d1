package support

import (
	"context"
	"time"
)

// retryPace spaces out the attempts at something that keeps failing.
type retryPace struct {
	failures int
}

// failed counts a failure, and reports whether to log it. That is so for ever
// fewer of them, so that a fault that lasts does not fill the log.
func (p *retryPace) failed() (worthLogging bool) {
	p.failures++
	return p.failures&(p.failures-1) == 0
}

// wait reports whether the time for the next attempt came before ctx ended.
func (p *retryPace) wait(ctx context.Context) bool {
	const first, doublings = 10 * time.Millisecond, 9 // That ends at five seconds.
	if p.failures > doublings {
		return sleepFor(ctx, first<<doublings)
	}
	return sleepFor(ctx, first<<p.failures)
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
