package audit

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// sweep judges the reconciles that have ended, and forces those that did not come.
func (a *Auditor) sweep(ctx context.Context) {
	var lists []*listing
	var checks []func(context.Context)
	a.mu.Lock()
	now := time.Now()
	a.noteCalm(now)
	for r := range a.busy {
		for len(r.unjudged) > 0 && a.canJudge(r.unjudged[0], now) {
			a.judge(r.unjudged[0])
			r.unjudged = slices.Delete(r.unjudged, 0, 1)
		}
		due, later := a.stirred(r, now)
		if lists = append(lists, due...); r.running != nil || len(r.unjudged) > 0 {
			continue
		}
		a.forceIfOverdue(r, now)
		if !a.calm.After(r.last.end) {
			continue
		}
		checks = append(checks, a.coverageChecks(r)...)
		// The guard's reconcile has left the queue while it asks the API server, and will be judged by these changes.
		if r.guarded && now.Sub(r.last.end) <= 2*a.patience {
			continue
		}
		r.forget(func(c *change) bool { return !a.needsReconcile(c) && c.at.Add(skew).Before(a.calm) })
		if len(r.changes) == 0 && r.forcedFor == nil && (!r.hasUnreportedWrite() || now.Sub(r.last.end) > 2*a.patience) {
			if a.release(r); !later {
				delete(a.busy, r)
			}
		}
	}
	if now.Sub(a.prunedAt) > retention/6 {
		a.prunedAt = now
		a.prune(now)
	}
	a.mu.Unlock()

	for _, list := range lists {
		a.repeat(ctx, list)
	}
	for _, check := range checks {
		check(ctx)
	}
	a.publish(ctx)
}

func (a *Auditor) noteCalm(now time.Time) {
	if a.queue.Len() > 0 {
		a.emptyAt = time.Time{}
		return
	}
	if !a.emptyAt.IsZero() {
		a.calm = a.emptyAt
	}
	a.emptyAt = now
}

// canJudge reports whether Audit has heard of every change that a reconcile may have been woken by.
func (a *Auditor) canJudge(ended *run, now time.Time) bool {
	if now.Sub(ended.start) < skew {
		return false
	}
	for _, e := range ended.effects {
		if o := a.objects[e.id]; o != nil && object.IsOlder(o.version, e.to) {
			return now.Sub(ended.end) > a.patience
		}
	}
	for read, seen := range ended.sights {
		o := read.object
		isBehind := object.IsOlder(o.version, seen.version) || seen.missing && !read.noted.missing && len(read.changes) == 0
		if !o.known { // It may have changed between the first read and Audit's lookup.
			isBehind = object.IsOlder(read.noted.version, seen.version) || seen != (sight{}) && seen.missing != read.noted.missing
		}
		if isBehind {
			return now.Sub(ended.end) > a.patience
		}
	}
	return true
}

// judge tells what a reconcile shows about the changes before it.
func (a *Auditor) judge(ended *run) {
	r := ended.request
	// Of the changes that may have woken it, the fresh ones have had no reconcile before.
	var wakers, fresh []*change
	for _, c := range r.changes {
		if ended.mayBeWokenBy(c) {
			if wakers = append(wakers, c); !c.settled {
				fresh = append(fresh, c)
			}
		}
	}
	a.noteRound(ended, fresh)
	// A change that an empty queue has outlasted did not enqueue the request.
	outlasted := ended.calm.Add(-max(2*skew, a.declaredDelay) - a.markers.delay())
	switch {
	case ended.forced:
		a.ledger.forced++
		a.judgeForced(ended, fresh)
	case len(fresh) == 1 && ended.isOwedFor(fresh[0]):
		// The guard sends no reconcile after one of its own, so a step that needs this one can stall.
		ended.forcedFor, ended.guarded = fresh, false
		a.judgeForced(ended, fresh)
	case ended.requeued || ended.retried || ended.guarded || ended.previousEnd.IsZero():
	case !slices.ContainsFunc(wakers, func(c *change) bool { return c.at.After(outlasted) }):
		// Something wakes this request that Audit does not follow, and may do so by chance just after a change.
		r.noisyAt = ended.start
	case ended.start.Sub(r.noisyAt) > a.patience && !slices.ContainsFunc(wakers, func(c *change) bool { return c.reading != wakers[0].reading || c.excused }):
		// An update proves nothing beside a creation or a deletion.
		wakers[max(slices.IndexFunc(wakers, (*change).changesExistence), 0)].prove(Woken)
	}
	r.outrun = r.outrun && (ended.forced || slices.ContainsFunc(wakers, func(c *change) bool { return c.by != nil }))
	r.forget(func(c *change) bool { return c.settled && c.at.Add(skew).Before(ended.calm) })
	for _, c := range r.changes {
		c.settled = c.settled || !ended.unfinished && ended.saw(c)
	}
	// A change keeps the reconcile that made it, which must not keep the changes before.
	if ended.judged, ended.forcedFor, ended.news = true, nil, nil; ended != r.last {
		ended.sights, ended.glances = nil, nil
	}
}

// isOwedFor reports whether the guard sent a reconcile for a change that the one before had made to the subject.
func (current *run) isOwedFor(c *change) bool {
	return c.reading == current.request.subject && c.version == current.owedFor && c.by != nil && c.by.end.Equal(current.previousEnd)
}

func (a *Auditor) judgeForced(forced *run, fresh []*change) {
	var causes []*change
	for _, c := range forced.forcedFor {
		const maxTries = 3
		switch {
		case forced.saw(c):
			causes = append(causes, c)
		case !forced.unfinished:
			if c.tries, c.triedAt = c.tries+1, forced.end; c.tries == maxTries { // The cache does not lag: it lacks the object.
				c.settled, c.reading.hidden = true, true
				c.prove(Silent)
			}
		}
	}
	// A later change may have had its own event on the way, unless it too was overdue when a worker came.
	overtaken, outrun := slices.ContainsFunc(forced.forcedFor, func(c *change) bool { return c.overtaken }), false
	for _, c := range fresh {
		switch {
		case !a.mayMatter(c):
		case slices.ContainsFunc(forced.forcedFor, c.repeats):
			outrun = outrun || c.mayStillPass() && forced.start.Sub(c.at) <= a.patience+a.markers.delay() && !slices.Contains(forced.forcedFor, c)
		case !a.isOverdue(c, forced.start):
			overtaken = true
		case forced.saw(c) && c.reading.active:
			causes = append(causes, c)
		}
	}
	// Audit's watch may lag behind the manager's, but what Reconcile read does not.
	for _, read := range forced.news {
		overtaken = overtaken || !slices.ContainsFunc(slices.Concat(forced.forcedFor, fresh), func(c *change) bool { return c.reading == read })
	}
	// A change that came between Audit's two looks at an object may have passed for the write's.
	for _, e := range forced.effects {
		overtaken = overtaken || slices.ContainsFunc(forced.request.changes, func(c *change) bool {
			return c.by == nil && c.reading.object.id == e.id && object.IsOlder(e.from, c.version) && object.IsOlder(c.version, e.to)
		})
	}
	r, effects := forced.request, a.realEffects(forced.effects)
	switch {
	case forced.unfinished:
		for _, c := range forced.forcedFor {
			c.overtaken = overtaken || outrun
		}
	case len(effects) == 0:
	case forced.requeued && !forced.retried || forced.guarded:
		return
	case overtaken || outrun && !a.isStarved(forced.forcedFor, forced.start):
		r.chain.unheard = nil
		return
	case forced.acceptedChanged || outrun && !r.outrun: // Either may happen every time, and so hide every loss.
		r.chain.unheard, r.outrun = nil, outrun
		a.ledger.leaveOpen(causes)
		return
	}

	// What another party did is the likelier cause, if both it and Reconcile's own write went unnoticed.
	isForeign := func(c *change) bool { return c.by == nil && !c.probe }
	ownOnly := !slices.ContainsFunc(causes, isForeign)
	var blamed []*change
	for _, c := range causes {
		switch {
		case c.probe || len(effects) == 0 && c.by == nil:
			c.prove(Silent)
		case len(effects) == 0 || !ownOnly && c.by != nil:
		case forced.retried && !c.changesExistence(): // The retry may have succeeded without it.
		default:
			blamed = append(blamed, c)
		}
	}
	if len(blamed) == 0 {
		return
	}
	if r.chain.held = append(r.chain.held, loss{blamed, effects}); !ownOnly {
		a.release(r)
	}
}

// mayMatter reports whether Reconcile may need to hear of a change. Its own timestamps, and what a loop writes, are no news to it.
func (a *Auditor) mayMatter(c *change) bool {
	return (c.by == nil || !c.isStamp()) && !a.ledger.loops.holdsAll(c.reading.object.id.kind.Kind, c.difference)
}

func (a *Auditor) needsReconcile(c *change) bool {
	return !c.settled && !c.excused && c.reading.active && a.mayMatter(c)
}

// repeats reports whether a change is of the same sort as another, so that the watches are likely to treat it the same.
func (c *change) repeats(other *change) bool {
	return c.reading.object.id.kind == other.reading.object.id.kind && c.reading.role.relation == other.reading.role.relation &&
		c.created == other.created && c.deleted == other.deleted && len(without(c.paths, other.paths)) == 0
}

// mayStillPass reports whether a predicate that looks at values may pass a change, although it dropped one of the same sort.
func (c *change) mayStillPass() bool {
	return c.by == nil && !c.probe && !c.isDropped()
}

// isStarved reports whether overdue changes have waited long enough for later ones of their sort to end.
func (a *Auditor) isStarved(overdue []*change, now time.Time) bool {
	return slices.ContainsFunc(overdue, func(c *change) bool { return now.Sub(c.at) > 4*a.patience+a.markers.delay() })
}

// waitFor returns how long a change's reconcile may take to be enqueued.
func (a *Auditor) waitFor(c *change) time.Duration {
	wait := a.patience
	if c.isDropped() || slices.ContainsFunc(c.reading.request.chain.unheard, c.repeats) {
		wait = skew
	}
	return wait + a.markers.delay()
}

func (a *Auditor) isOverdue(c *change, now time.Time) bool {
	return now.Sub(c.at) > a.waitFor(c) && now.Sub(c.triedAt) > a.patience && (now.After(a.shakyUntil) || c.isDropped())
}

// forceIfOverdue enqueues an idle request if its changes have had their time, and it is not just waiting for a worker.
func (a *Auditor) forceIfOverdue(r *request, now time.Time) {
	if r.forcedFor != nil {
		switch {
		case r.forcedAt.IsZero() || !a.calm.After(r.forcedAt):
		case r.takenAt.Before(r.forcedAt):
			r.takenAt = now
		case now.Sub(r.takenAt) > a.patience: // Something around Audit's reconciler has turned it away.
			r.giveUp()
		}
		return
	}
	var overdue, young []*change
	for _, c := range r.changes {
		switch {
		case !a.needsReconcile(c):
		case a.isOverdue(c, now):
			overdue = append(overdue, c)
		case c.tries == 0:
			young = append(young, c)
		}
	}
	hasYoungRepeat := slices.ContainsFunc(young, (*change).mayStillPass) || now.Sub(r.leftOutAt) <= a.patience+a.markers.delay()
	switch {
	case len(overdue) == 0 || hasYoungRepeat && !a.isStarved(overdue, now) ||
		slices.ContainsFunc(young, func(c *change) bool { return !slices.ContainsFunc(overdue, c.repeats) }):
		r.overdueAt = time.Time{}
	case r.overdueAt.IsZero():
		r.overdueAt, r.turn = now, a.ledger.reconciles+a.queue.Len()+1
	case !a.calm.Before(r.overdueAt) || a.ledger.reconciles > r.turn:
		r.forcedFor, r.forcedAt, r.overdueAt = overdue, now, time.Time{}
		a.queue.Add(reconcile.Request{NamespacedName: r.key})
	}
}
