// Package audit finds the events that a controller needs and does not get. It works with
// any controller-runtime controller, and needs no marker and no generator:
//
//	a := audit.New(mgr, func(f audit.Finding) { t.Error(f) })
//	r.Client, r.APIReader = a.Client(r.Client), a.Reader(r.APIReader)
//	err := builder.WatchesRawSource(a.Source()).Complete(a.Reconciler(r))
//
// An Auditor notes what each reconcile reads and writes, and follows those objects with a
// watch of its own. When one changes and no reconcile follows, it forces one. If that has
// an effect, the event was lost.
//
// Controller is the same for +kube:controller:audit=true.
package audit

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
)

const (
	defaultPatience = 2 * time.Second
	// skew is how far apart Audit's watch and the manager's may report one event.
	skew = 250 * time.Millisecond
	tick = 50 * time.Millisecond
	// retention is how long Audit follows an object that Reconcile no longer reads.
	retention = time.Minute
)

// Auditor audits one controller. It is safe for concurrent use.
type Auditor struct {
	types observe.Types
	// markers is nil for a controller that is not generated.
	markers *markers
	manager manager.Manager
	cluster atomic.Pointer[cluster]
	// on is false until a generated controller's Audit is called.
	on, hasClient, hasReconciler atomic.Bool
	// probing admits one Probe at a time.
	probing sync.Mutex

	// mu guards the rest, and every request, reading, run and followed object.
	mu       sync.Mutex
	report   func(Finding)
	patience time.Duration
	// declaredDelay is the patience if the user set it. Only then is a late reconcile credited to a change.
	declaredDelay time.Duration
	accepted      []client.Object
	// ctx and queue are the controller's, once it has started.
	ctx   context.Context
	queue object.Queue

	requests map[types.NamespacedName]*request
	// busy holds the requests that have something to judge.
	busy    map[*request]bool
	running map[*run]bool
	objects map[objectID]*followed
	streams map[scope]*stream

	// calm is the last time at which the queue was empty, and stayed so for a tick. emptyAt is the tick before this one, if it was empty then.
	calm, emptyAt time.Time
	// shakyUntil is when the manager's watches can be expected back, after Audit's own broke.
	shakyUntil time.Time
	prunedAt   time.Time
	ledger     ledger
}

// New returns an Auditor for one controller of mgr. It calls report with each lost event, on a
// goroutine of its own, until the controller stops. If report is nil, each distinct finding is logged once.
func New(mgr manager.Manager, report func(Finding)) *Auditor {
	a := newAuditor()
	a.use(mgr)
	a.turnOn(report)
	return a
}

func newAuditor() *Auditor {
	return &Auditor{
		patience: defaultPatience, ledger: newLedger(),
		requests: map[types.NamespacedName]*request{}, busy: map[*request]bool{}, running: map[*run]bool{},
		objects: map[objectID]*followed{}, streams: map[scope]*stream{},
	}
}

func (a *Auditor) use(mgr manager.Manager) {
	if mgr != nil {
		a.manager = mgr
		a.types.Learn(mgr.GetScheme())
		a.cluster.Store(clusterOf(mgr))
	}
}

func (a *Auditor) turnOn(report func(Finding)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.report = report
	a.on.Store(true)
	a.startSweeping()
}

// Accept says that the kinds of these objects are read once on purpose, so Audit does not follow them.
// Call it before the manager starts.
func (a *Auditor) Accept(kinds ...client.Object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.accepted = slices.DeleteFunc(append(a.accepted, kinds...), object.IsNil)
}

// Patience sets how long a change may go without a reconcile before Audit forces one.
// The default is two seconds. A handler that calls AddAfter needs more than its delay:
// without this call, a reconcile that comes over half a second late does not count as Woken.
func (a *Auditor) Patience(patience time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.patience, a.declaredDelay = max(patience, skew), patience
}

// accepts reports whether a kind is accepted, and notes that it was read if so.
func (a *Auditor) accepts(kind schema.GroupVersionKind) bool {
	for _, accepted := range a.accepted {
		if a.types.Of(accepted).GVK.GroupKind() == kind.GroupKind() {
			a.ledger.accepted[kind.Kind] = true
			return true
		}
	}
	return false
}

// Source returns the source through which Audit forces reconciles. It enqueues nothing else.
func (a *Auditor) Source() source.Source {
	return auditSource{a}
}

type auditSource struct {
	*Auditor
}

func (auditSource) String() string {
	return "Audit"
}

func (s auditSource) Start(ctx context.Context, queue object.Queue) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c := s.cluster.Load(); {
	case s.queue != nil && s.markers == nil:
		return errors.New("an Auditor serves one controller; call audit.New for each")
	case c == nil && s.markers == nil:
		return errors.New("audit.New was given no manager")
	case c != nil && c.err != nil:
		return c.err
	}
	s.ctx, s.queue = ctx, queue
	s.startSweeping()
	return nil
}

// startSweeping starts the goroutine that judges, forces and reports, once Audit is on and its controller runs.
func (a *Auditor) startSweeping() {
	if a.on.Load() && a.queue != nil && a.prunedAt.IsZero() {
		a.prunedAt = time.Now()
		go wait.UntilWithContext(a.ctx, a.sweep, tick)
	}
}

// Reconciler returns a reconciler that runs inner, and shows Audit each reconcile.
func (a *Auditor) Reconciler(inner reconcile.Reconciler) reconcile.Reconciler {
	if inner == nil {
		return nil
	}
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		return a.reconcile(ctx, request, inner)
	})
}

func (a *Auditor) reconcile(ctx context.Context, request reconcile.Request, inner reconcile.Reconciler) (result reconcile.Result, err error) {
	a.hasReconciler.Store(true)
	current := a.begin(request.NamespacedName)
	if current == nil {
		return inner.Reconcile(ctx, request)
	}
	err = errors.New("a panic") // The controller retries after one.
	defer func() {
		a.findRoles(ctx, current)
		a.finish(current, result, err)
	}()
	return inner.Reconcile(context.WithValue(ctx, a, current), request)
}
