package audit

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// request is what Audit knows of the reconciles of one key.
type request struct {
	key types.NamespacedName
	// subject is the request's own object, once a reconcile has read it.
	subject  *reading
	readings map[objectID]*reading
	listings map[string]*listing

	// changes holds those that may yet cause a reconcile, or need one.
	changes []*change
	running *run
	// last is the latest reconcile that has ended, and unjudged those that wait for late events.
	last     *run
	unjudged []*run

	// requeues holds the times at which a requeue or a retry may come.
	requeues []time.Time
	// guarded says that a generated controller's guard decides when the next reconcile comes.
	guarded bool
	// noisyAt is the start of the last reconcile that nothing explains.
	noisyAt time.Time
	// leftOutAt is when a full listing last left an object out.
	leftOutAt time.Time

	// A request whose changes are overdue since overdueAt is forced when the queue has been empty, or has served turn reconciles.
	overdueAt time.Time
	turn      int
	// forcedFor holds the changes for which Audit enqueued the request at forcedAt. That is zero while a retry takes them over.
	forcedFor []*change
	forcedAt  time.Time
	// takenAt is when Audit saw that the forced request had left the queue.
	takenAt time.Time
	// outrun says that changes did not pause for a forced reconcile with an effect, and that only
	// its own writes have woken the request since. If that happens again, the changes are blamed.
	outrun bool

	chain chain
}

// run is one reconcile.
type run struct {
	request    *request
	start, end time.Time
	// calm is a time by which every earlier event had had its reconcile.
	calm time.Time
	// previousEnd is when the reconcile before this one ended. It is zero for the first.
	previousEnd time.Time
	// forced says that Audit forced it, for the changes in forcedFor. Only forced and ended may be read without the lock.
	forced    bool
	ended     atomic.Bool
	forcedFor []*change
	// owedFor is the version of a dropped update, if the guard sent this reconcile after one that wrote.
	owedFor string
	// requeued, retried and guarded each say that the reconcile would have run without an event.
	requeued, retried, guarded bool
	// requeueAt is the time that it asked for.
	requeueAt      time.Time
	failed, judged bool
	// unfinished says that it was forced, and failed without an effect. Its retry takes its place, so it is never the request's last.
	unfinished bool

	// sights holds the first version that it read of each object. It is dropped once the next reconcile has been judged.
	sights map[*reading]sight
	// glances is the same for the accepted kinds.
	glances map[objectID]glance
	// subject and bodies are copies of the request's own object, and of those that are new to the request.
	subject client.Object
	bodies  map[*reading]client.Object
	wrote   bool
	// effects and news are filled only if the reconcile is measured. news holds what it read otherwise than the one before.
	effects []effect
	news    []*reading
	// acceptedChanged is news of the accepted kinds.
	acceptedChanged bool
}

// isMeasured reports whether what a reconcile does may show that an event was lost. It needs no lock.
func (current *run) isMeasured() bool {
	return current.forced || current.owedFor != ""
}

// begin returns nil if Audit is off, or if its source has not started.
func (a *Auditor) begin(key types.NamespacedName) *run {
	if !a.on.Load() {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.queue == nil {
		return nil
	}
	r := a.requests[key]
	if r == nil {
		r = &request{key: key, readings: map[objectID]*reading{}}
		a.requests[key] = r
	}
	current := &run{request: r, start: time.Now(), guarded: r.guarded, sights: map[*reading]sight{}}
	if last := r.last; last != nil {
		current.previousEnd, current.retried, current.calm = last.end, last.failed, last.start
		if a.calm.After(last.end.Add(tick / 5)) { // A request that was woken while it ran is queued only afterwards.
			current.calm = a.calm
		}
		if r.guarded && r.subject != nil && last.wrote && !last.failed {
			current.owedFor = r.subject.dropped.version
		}
	}
	r.requeues = slices.DeleteFunc(r.requeues, func(due time.Time) bool {
		isDue := !due.After(current.start)
		current.requeued = current.requeued || isDue && due.Add(skew).After(current.calm)
		return isDue
	})
	current.forced, current.forcedFor = r.forcedFor != nil, r.forcedFor
	r.running, r.guarded, r.forcedFor, r.overdueAt = current, false, nil, time.Time{}
	a.running[current] = true
	a.ledger.reconciles++
	return current
}

func (a *Auditor) finish(current *run, result reconcile.Result, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := current.request
	current.end = time.Now()
	if a.noteResult(current, result, err); current.isMeasured() {
		current.news, current.acceptedChanged = current.newsSince(r.last), current.acceptedChangedSince(r.last)
	}

	// A reconcile that fails has not read all that it depends on.
	isGone := r.subject != nil && current.sights[r.subject].missing
	if !current.failed || isGone {
		for _, read := range r.readings {
			read.active = read.active && !isGone && (!read.usedAt.Before(current.start) || read.isExpectedSince(current.start))
		}
		for _, list := range r.listings {
			list.active = !isGone && !list.usedAt.Before(current.start)
		}
	}
	delete(a.running, current)
	current.ended.Store(true)
	r.running, r.unjudged, a.busy[r] = nil, append(r.unjudged, current), true

	cameAnyway := current.requeued || current.retried || current.guarded
	if current.unfinished = current.forced && current.failed && !cameAnyway && len(a.realEffects(current.effects)) == 0; current.unfinished {
		r.forcedFor, r.forcedAt, r.requeues = current.forcedFor, time.Time{}, r.requeues[:len(r.requeues)-1]
	} else {
		r.last = current
	}
}

// newsSince returns the objects that others changed between the reads of two reconciles, or that joined or left a List.
func (current *run) newsSince(last *run) (news []*reading) {
	for _, read := range current.request.readings {
		was, wasRead := last.sights[read]
		is, isRead := current.sights[read]
		isOwn := slices.ContainsFunc(read.writes, func(w *write) bool { return w.version == is.version })
		relisted := read.list != nil && read.list.usedAt.After(current.start) && read.list.since.Before(current.start)
		if wasRead && isRead && was != is && !isOwn || wasRead != isRead && relisted && !last.failed {
			news = append(news, read)
		}
	}
	return news
}

// noteResult notes when the controller will reconcile again by itself. To ask for that newly, or much sooner, is an effect.
func (a *Auditor) noteResult(current *run, result reconcile.Result, err error) {
	r := current.request
	// The default rate limiter. A retry stays in the queue although an event may bring a reconcile first.
	backoff := func() time.Duration {
		return 5 * time.Millisecond << min(a.queue.NumRequeues(reconcile.Request{NamespacedName: r.key}), 18)
	}
	delay, text := result.RequeueAfter, ""
	switch {
	case errors.Is(err, reconcile.TerminalError(nil)):
		return
	case err != nil:
		current.failed, delay = true, backoff()
	case delay > 0:
		text = "requeue after " + delay.Round(time.Millisecond).String()
	case result.Requeue: //nolint:staticcheck // Reconcilers still return it.
		text, delay = "requeue", backoff()
	default:
		return
	}
	current.requeueAt = current.end.Add(delay)
	// Jitter is no news, so a requeue counts as sooner only by half.
	if last := r.last; text != "" && current.isMeasured() && !last.failed && (last.requeueAt.IsZero() || 2*delay < last.requeueAt.Sub(current.end)) {
		current.effects = append(current.effects, effect{text: text})
	}
	const maxRequeues = 16 // A queue keeps the earliest or the latest.
	if r.requeues = append(r.requeues, current.requeueAt); len(r.requeues) > maxRequeues {
		r.requeues = slices.Delete(r.requeues, maxRequeues/2, maxRequeues/2+1)
	}
}

// guarded notes that a generated controller turned a request away, or enqueued it for a reason of its own.
// Either way a reconcile will make up for the changes so far, and proves nothing about them.
func (a *Auditor) guarded(key types.NamespacedName) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if r := a.requests[key]; r != nil {
		r.guarded = true
		r.giveUp()
	}
}

func (r *request) giveUp() {
	for _, c := range r.changes {
		c.excused = true
	}
	r.forcedFor = nil
}

// prune forgets what no reconcile has read for a while, and keeps only its state.
func (a *Auditor) prune(now time.Time) {
	for key, r := range a.requests {
		if r.running != nil {
			continue
		}
		for name, list := range r.listings {
			if !list.active && now.Sub(list.usedAt) > retention {
				delete(r.listings, name)
				a.unlist(list)
			}
		}
		for id, read := range r.readings {
			if !read.active && now.Sub(read.usedAt) > retention && len(read.changes) == 0 {
				delete(r.readings, id)
				a.ledger.count(a.ledger.groups, read)
				a.unfollow(read)
			}
		}
		if len(r.readings)+len(r.listings) == 0 && !a.busy[r] {
			delete(a.requests, key)
		}
	}
}
