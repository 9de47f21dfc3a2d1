package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

const (
	// auditDelay is how long a request must be quiet before its dropped updates
	// enqueue it. Events that are on their way arrive first, so what that
	// reconcile does would not have been done without Audit.
	auditDelay = 100 * time.Millisecond
	// maxAuditRounds bounds a chain of reconciles in which each one's dropped write causes the next.
	maxAuditRounds = 8
	// These bound Audit's memory.
	maxAuditedRequests   = 100000
	maxDroppedPerRequest = 16
)

// auditor finds the reconciles that only dropped updates cause.
type auditor struct {
	observer *observer
	report   func(Finding)

	mu sync.Mutex
	// requests holds only those with something pending.
	requests map[types.NamespacedName]*auditedRequest
	tally    auditTally
}

// auditedRequest is what may cause a request's next reconcile.
type auditedRequest struct {
	// passed says that an event or a retry is due, and passedUntil that a delayed one is.
	passed      bool
	passedUntil time.Time
	requeueAt   time.Time

	dropped []droppedUpdate
	// timer runs while dropped waits for quiet, and released says that it has enqueued the request.
	timer    *time.Timer
	released bool

	// rounds counts the reconciles in a row that had an effect, and that only the dropped
	// writes of the one before caused. everyRound holds the paths that caused all of
	// them, and written the objects that the last one changed.
	rounds     int
	everyRound []auditedPath
	written    map[auditedObject]bool

	running *auditedReconcile
}

// droppedUpdate is what one watch dropped of one object.
type droppedUpdate struct {
	object auditedObject
	paths  []auditedPath
}

type auditedObject struct {
	kind string
	key  types.NamespacedName
}

// auditedReconcile is one reconcile under Audit. Its mutex guards what the clients write.
type auditedReconcile struct {
	scope *reconcileScope
	// causes is empty unless only dropped updates caused it.
	causes []droppedUpdate
	// overtakenBy holds the objects whose events passed while it ran. The auditor's mutex guards it.
	overtakenBy map[auditedObject]bool

	mu        sync.Mutex
	effects   []string
	written   map[auditedObject]bool
	named     map[auditedObject]bool
	uncovered map[auditedObject]uncoveredRead
}

func newAuditor(o *observer, report func(Finding)) *auditor {
	return &auditor{observer: o, report: report, requests: map[types.NamespacedName]*auditedRequest{}}
}

// request returns what is pending for a key, or nil if there is no room for it.
func (a *auditor) request(key types.NamespacedName) *auditedRequest {
	if a.requests[key] == nil {
		if len(a.requests) >= maxAuditedRequests {
			a.tally.incomplete = true
			return nil
		}
		a.requests[key] = &auditedRequest{}
	}
	return a.requests[key]
}

// passed notes an event that is about to enqueue keys.
func (a *auditor) passed(router *relation.Router, obj client.Object, keys []types.NamespacedName) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range keys {
		request := a.request(key)
		if request == nil {
			continue
		}
		if request.passed = true; router.Delay > 0 {
			request.passedUntil = time.Now().Add(router.Delay)
		}
		if running := request.running; running != nil && len(running.causes) > 0 && len(running.overtakenBy) < maxAuditedObjects {
			running.overtakenBy[auditedObject{router.Kind.GVK.Kind, client.ObjectKeyFromObject(obj)}] = true
		}
	}
}

// dropped notes an update that marker's predicate dropped, and has the requests that it would cause enqueued later.
// It reports whether there is one.
func (a *auditor) dropped(router *relation.Router, marker string, before, after client.Object) (taken bool) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	// A lookup that fails costs only a sample.
	keys, _ := router.Find(ctx, after, nil)
	if len(keys) == 0 {
		return false
	}
	update := droppedUpdate{auditedObject{router.Kind.GVK.Kind, client.ObjectKeyFromObject(after)}, changedPaths(marker, router.Kind.GVK.Kind, before, after)}

	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range keys {
		if request := a.request(key); request != nil && (request.rounds < maxAuditRounds || !request.written[update.object]) {
			request.add(update)
			a.releaseLater(key, request)
			taken = true
		}
	}
	return taken
}

func (r *auditedRequest) add(update droppedUpdate) {
	at := slices.IndexFunc(r.dropped, func(other droppedUpdate) bool { return other.object == update.object })
	if at < 0 && len(r.dropped) < maxDroppedPerRequest {
		r.dropped = append(r.dropped, update)
		return
	}
	if at < 0 { // Another object stands for this one, so that its paths still count.
		at = len(r.dropped) - 1
	}
	r.dropped[at].paths = object.Distinct(slices.Concat(r.dropped[at].paths, update.paths))
}

// releaseLater enqueues a request for its dropped updates, unless another reconcile takes them first.
func (a *auditor) releaseLater(key types.NamespacedName, request *auditedRequest) {
	if request.timer != nil || request.released || request.running != nil || len(request.dropped) == 0 {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(auditDelay, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if request.timer != timer {
			return
		}
		request.timer = nil
		request.released = a.observer.enqueue(key)
	})
	request.timer = timer
}

func (a *auditor) begin(scope *reconcileScope) *auditedReconcile {
	run := &auditedReconcile{scope: scope}
	a.mu.Lock()
	defer a.mu.Unlock()
	request, now := a.request(scope.request), time.Now()
	if request == nil {
		return run
	}
	requeueIsDue := !request.requeueAt.IsZero() && !now.Before(request.requeueAt)
	if request.released && !request.passed && !requeueIsDue && now.After(request.passedUntil) {
		run.causes, run.overtakenBy = request.dropped, map[auditedObject]bool{}
	} else if request.passed {
		request.rounds = 0
	}
	if request.timer != nil {
		request.timer.Stop()
	}
	request.passed, request.dropped, request.timer, request.released, request.running = false, nil, nil, false, run
	return run
}

func (a *auditor) finish(ctx context.Context, run *auditedReconcile, result reconcile.Result, willRetry bool) {
	run.mu.Lock()
	a.mu.Lock()
	findings := a.judge(run, result, willRetry)
	findings = a.tally.toReport(findings, a.report == nil)
	a.mu.Unlock()
	run.mu.Unlock()
	for _, finding := range findings {
		if a.report != nil {
			a.report(finding)
		} else {
			logFinding(ctx, finding)
		}
	}
}

// judge counts a reconcile that has ended, and returns its findings.
func (a *auditor) judge(run *auditedReconcile, result reconcile.Result, willRetry bool) (findings []Finding) {
	key := run.scope.request
	a.tally.reconciles++
	request := a.requests[key]
	if request == nil || request.running != run {
		return nil
	}
	// With an event on its way, a watch may yet come to cover what was read.
	if !request.passed {
		findings = a.tally.countReads(key, run.uncoveredReads())
	}

	effects := run.effects
	if effect := request.noteResult(result, willRetry); effect != "" {
		effects = append(effects, effect)
	}
	// The event of another party's write would have caused a reconcile anyway.
	for audited := range run.overtakenBy {
		if !run.written[audited] {
			run.causes = nil
		}
	}
	if len(run.causes) > 0 {
		paths := pathsOfUpdates(run.causes)
		if request.noteRound(run, paths, len(effects) > 0) {
			a.tally.countCut(request.everyRound)
			effects = append(effects, fmt.Sprintf("repeat %d times in a row, after which Audit cut the chain", maxAuditRounds))
		}
		a.tally.countDropped(paths, len(effects) > 0)
		findings = append(findings, droppedFindings(key, run.causes, effects)...)
	}

	request.running = nil
	a.releaseLater(key, request)
	if !request.passed && request.rounds == 0 && len(request.dropped) == 0 && request.requeueAt.IsZero() && time.Now().After(request.passedUntil) {
		delete(a.requests, key)
	}
	return findings
}

// noteResult notes what will cause the next reconcile. It returns an effect if that is sooner than the last result asked.
func (r *auditedRequest) noteResult(result reconcile.Result, willRetry bool) (effect string) {
	earlier := r.requeueAt
	r.requeueAt = time.Time{}
	switch {
	case willRetry:
		r.passed = true
	case result.RequeueAfter > 0:
		// Jitter is no news, so a requeue counts as sooner only by half.
		if r.requeueAt = time.Now().Add(result.RequeueAfter); earlier.IsZero() || 2*result.RequeueAfter < time.Until(earlier) {
			return "requeue after " + result.RequeueAfter.Round(time.Millisecond).String()
		}
	case !result.IsZero():
		r.passed = true
		return "requeue"
	}
	return ""
}

// noteRound follows the chain of reconciles that dropped updates cause, and reports whether this one ends it.
func (r *auditedRequest) noteRound(run *auditedReconcile, paths []auditedPath, hadEffect bool) (cut bool) {
	isOwnWrite := func(update droppedUpdate) bool { return r.written[update.object] }
	if r.rounds == 0 || slices.ContainsFunc(run.causes, func(update droppedUpdate) bool { return !isOwnWrite(update) }) {
		r.rounds, r.everyRound = 0, slices.Clone(paths)
	}
	if r.rounds, r.written = r.rounds+1, run.written; !hadEffect {
		r.rounds = 0
	}
	r.everyRound = slices.DeleteFunc(r.everyRound, func(path auditedPath) bool { return !slices.Contains(paths, path) })
	if r.rounds < maxAuditRounds {
		return false
	}
	r.dropped = slices.DeleteFunc(r.dropped, isOwnWrite)
	return true
}
