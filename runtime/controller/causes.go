package controller

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Cause is an event that led to a reconcile. Repeated events of the same kind for one object are merged.
type Cause struct {
	Event object.EventKind
	// Kind and Key name the object that the event was about.
	Kind string
	Key  types.NamespacedName
	// Paths lists what an update changed, sorted. It never holds a value.
	Paths []string
}

// String returns a line such as "update Secret default/tls (data)".
func (c Cause) String() string {
	text := string(c.Event) + " " + c.Kind + " " + object.KeyText(c.Key)
	if len(c.Paths) > 0 {
		text += " (" + strings.Join(c.Paths, ", ") + ")"
	}
	return text
}

// Causes returns, inside Reconcile, the events that were merged into this
// reconcile, oldest first. It is for logs and audit. Reconcile must not branch
// on it: a retry has no causes, a restart loses them, and a flood keeps only
// the first few.
func Causes(ctx context.Context) (causes []Cause) {
	if ctx == nil {
		return nil
	}
	all, _ := ctx.Value(causesKey{}).([]sharedCause)
	for _, shared := range all {
		paths := slices.Concat(shared.Earlier, shared.Latest())
		slices.Sort(paths)
		causes = append(causes, Cause{object.EventKind(shared.Event), shared.Kind, shared.Key, slices.Compact(paths)})
	}
	return causes
}

// The key and the value in a context have types that no package declares, so that
// the Causes of one copy of the runtime works in the reconciles of any other.
type (
	causesKey   = struct{ PredicateGenCauses struct{} }
	sharedCause = struct {
		Event, Kind string
		Key         types.NamespacedName
		// Latest finds the paths of the last event when they are asked for. Earlier holds those of the ones before.
		Earlier []string
		Latest  func() []string
	}
)

// The bounds on what a causeLog holds.
const (
	maxCausesPerRequest  = 16
	maxRequestsWithCause = 10000
)

// causeLog holds causes from the moment that a request is queued until its
// reconcile starts. Every entry has a request in the queue, so none outlives its object.
type causeLog struct {
	// wanted is set once a reconciler takes causes out. Until then none go in.
	wanted atomic.Bool

	mu      sync.Mutex
	pending map[types.NamespacedName]pendingCauses
}

type pendingCauses struct {
	causes  []sharedCause
	omitted int
}

// note adds an event of a watch to the causes of some requests.
func (l *causeLog) note(kind object.EventKind, watch *relation.Watch, before, after client.Object, requests []types.NamespacedName) {
	if !l.wanted.Load() {
		return
	}
	cause := sharedCause{Event: string(kind), Kind: watch.Router.Kind.GVK.Kind, Key: client.ObjectKeyFromObject(after), Latest: func() []string { return nil }}
	if kind == object.EventUpdate {
		cause.Latest = sync.OnceValue(func() []string { return watch.Gate.Paths(before, after) })
	}
	for _, request := range requests {
		l.add(request, cause)
	}
}

func (l *causeLog) add(request types.NamespacedName, cause sharedCause) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		l.pending = map[types.NamespacedName]pendingCauses{}
	}
	entry, isPending := l.pending[request]
	like := slices.IndexFunc(entry.causes, func(other sharedCause) bool {
		return other.Event == cause.Event && other.Kind == cause.Kind && other.Key == cause.Key
	})
	switch {
	case !isPending && len(l.pending) >= maxRequestsWithCause:
		return
	case like >= 0:
		cause.Earlier = object.Distinct(slices.Concat(entry.causes[like].Earlier, entry.causes[like].Latest()))
		entry.causes[like] = cause
	case len(entry.causes) < maxCausesPerRequest:
		entry.causes = append(entry.causes, cause)
	default:
		entry.omitted++
	}
	l.pending[request] = entry
}

func (l *causeLog) take(request types.NamespacedName) pendingCauses {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer delete(l.pending, request)
	return l.pending[request]
}

// moveInto takes a request's causes out of the log, and returns a context that holds them.
func (l *causeLog) moveInto(ctx context.Context, request types.NamespacedName) context.Context {
	entry := l.take(request)
	if entry.causes == nil {
		return ctx
	}
	ctx = context.WithValue(ctx, causesKey{}, entry.causes)
	if log := logf.FromContext(ctx).V(1); log.Enabled() {
		var lines []string
		for _, cause := range Causes(ctx) {
			lines = append(lines, cause.String())
		}
		// Some loggers print a list with only spaces between its items.
		log.Info("Reconciling after events", "causes", strings.Join(lines, "; "), "omitted", entry.omitted)
	}
	return ctx
}
