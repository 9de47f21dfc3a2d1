package support

//support:needs changes event handler keys

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// Cause is an event that led to a reconcile. Repeated events of the same kind for one object are merged.
type Cause struct {
	Event EventKind
	// Kind and Key name the object that the event was about.
	Kind string
	Key  types.NamespacedName
	// Paths lists what an update changed, sorted. It never holds a value.
	Paths []string
}

// String returns a line such as "update Secret default/tls (data)".
func (c Cause) String() string {
	text := string(c.Event) + " " + c.Kind + " " + indexKeyOf(c.Key)
	if len(c.Paths) > 0 {
		text += " (" + strings.Join(c.Paths, ", ") + ")"
	}
	return text
}

// Causes returns, inside Reconcile, the events that were merged into this
// reconcile, oldest first. It is for logs and audit. Reconcile must not branch
// on it: a retry has no causes, a restart loses them, and a flood keeps only
// the first few.
func Causes(ctx context.Context) []Cause {
	if ctx == nil {
		return nil
	}
	shared, _ := ctx.Value(causesContextKey).([]sharedCause)
	var causes []Cause
	for _, cause := range shared {
		causes = append(causes, causeOf(cause))
	}
	return causes
}

// The key and the value in a context have types that no output package declares,
// so that each package's Causes works in the reconciles of any other's controller.
var causesContextKey any = struct{ PredicateGenCauses struct{} }{}

type sharedCause = struct {
	Event, Kind string
	Key         types.NamespacedName
	Paths       []string
}

func causeOf(shared sharedCause) Cause {
	return Cause{EventKind(shared.Event), shared.Kind, shared.Key, slices.Clone(shared.Paths)}
}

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
	pending map[types.NamespacedName]*pendingCauses
}

type pendingCauses struct {
	causes  []sharedCause
	omitted int
}

// explainer returns what a watch of one kind calls to note its events.
func (l *causeLog) explainer(kind *objectKind, paths func(before, after client.Object) []string) eventExplainer {
	return func(eventKind EventKind, before, after client.Object, keys []types.NamespacedName) {
		if !l.wanted.Load() || isNilObject(before) || isNilObject(after) {
			return
		}
		cause := sharedCause{Event: string(eventKind), Kind: kind.gvk.Kind, Key: client.ObjectKeyFromObject(after)}
		if eventKind == EventUpdate {
			cause.Paths = paths(before, after)
		}
		for _, key := range keys {
			l.add(key, cause)
		}
	}
}

func (l *causeLog) add(request types.NamespacedName, cause sharedCause) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.pending[request]
	if entry == nil {
		if len(l.pending) >= maxRequestsWithCause {
			return
		}
		if l.pending == nil {
			l.pending = map[types.NamespacedName]*pendingCauses{}
		}
		entry = &pendingCauses{}
		l.pending[request] = entry
	}
	like := slices.IndexFunc(entry.causes, func(other sharedCause) bool {
		return other.Event == cause.Event && other.Kind == cause.Kind && other.Key == cause.Key
	})
	switch {
	case like >= 0:
		merged := changeSet{paths: slices.Concat(entry.causes[like].Paths, cause.Paths)}
		entry.causes[like].Paths = merged.sortedPaths()
	case len(entry.causes) < maxCausesPerRequest:
		entry.causes = append(entry.causes, cause)
	default:
		entry.omitted++
	}
}

// moveInto takes a request's causes out of the log, and returns a context that holds them.
func (l *causeLog) moveInto(ctx context.Context, request types.NamespacedName) context.Context {
	l.mu.Lock()
	entry := l.pending[request]
	delete(l.pending, request)
	l.mu.Unlock()
	if entry == nil {
		return ctx
	}
	if log := logf.FromContext(ctx).V(1); log.Enabled() {
		lines := make([]string, len(entry.causes))
		for i, cause := range entry.causes {
			lines[i] = causeOf(cause).String()
		}
		// Some loggers print a list with only spaces between its items.
		log.Info("Reconciling after events", "causes", strings.Join(lines, "; "), "omitted", entry.omitted)
	}
	return context.WithValue(ctx, causesContextKey, entry.causes)
}
