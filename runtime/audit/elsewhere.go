package audit

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// elsewhere keeps Audit from taking another cluster's objects for those of the same names in the manager's.
// A cache does not say which cluster it is of. One that holds an object which the manager's has too is of that one.
type elsewhere struct {
	// skipped says that a call was left alone.
	skipped atomic.Bool

	mu sync.Mutex
	// isNear holds the relations whose cache is known to be of the manager's cluster.
	isNear map[*relation.Source]bool
	// askedAt is when the API server last failed to show that.
	askedAt time.Time
}

// runThrough is runOf for a call through a client that may be another cluster's.
func (a *Auditor) runThrough(ctx context.Context, inner client.Reader) *run {
	current := a.runOf(ctx)
	if current == nil || a.markers == nil || a.isManagers(inner) || a.markers.allCachesAreNear(ctx) {
		return current
	}
	a.markers.elsewhere.skipped.Store(true)
	return nil
}

// isManagers reports whether a reader is known to be the manager's, or to wrap it.
func (a *Auditor) isManagers(reader client.Reader) bool {
	if mapped, ok := reader.(interface{ RESTMapper() apimeta.RESTMapper }); ok && a.manager != nil {
		return isSame(mapped.RESTMapper(), a.manager.GetRESTMapper())
	}
	return a.manager != nil && isSame[client.Reader](reader, a.manager.GetCache())
}

func isSame[V comparable](a, b V) bool {
	return reflect.ValueOf(a).Comparable() && a == b
}

// allCachesAreNear reports whether each cache that was given to In is known to be of the manager's cluster.
func (m *markers) allCachesAreNear(ctx context.Context) bool {
	e := &m.elsewhere
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.askedAt) < time.Second {
		return false
	}
	for _, source := range m.doubtful() {
		watch := source.Watches[0]
		kind := *watch.Router.Kind
		kind.GVK = m.types.Of(watch.Object).GVK
		if m.cluster.Load() == nil {
			return false
		}
		held, _ := index.ListObjects[client.Object](ctx, source.In, m.formOf(&kind, watch.Object), client.Limit(1)) // A failure shows nothing.
		if len(held) == 0 {
			continue
		}
		if ours, _, _ := lookUp(ctx, m.cluster.Load(), objectID{kind.GVK, client.ObjectKeyFromObject(held[0])}); ours != nil && ours.GetUID() == held[0].GetUID() {
			e.isNear[source] = true
		} else {
			e.askedAt = time.Now()
		}
	}
	return len(m.doubtful()) == 0
}

// formOf returns a kind whose lists come from the informer that holds watched.
func (m *markers) formOf(kind *object.Kind, watched client.Object) *object.Kind {
	if _, isMetadata := watched.(object.Metadata); isMetadata {
		return kind.AsMetadata()
	}
	if kind.List != nil {
		return kind
	}
	if list, err := m.manager.GetScheme().New(kind.ListGVK()); err == nil && m.types.Of(watched).Go != nil {
		kind.List = list.(client.ObjectList)
		return kind
	}
	return kind.AsUnstructured()
}

// doubtful returns the relations whose cache may be another cluster's. It needs the lock of elsewhere.
func (m *markers) doubtful() []*relation.Source {
	sources := m.setup.Load().Sources
	return slices.DeleteFunc(slices.Clone(sources), func(source *relation.Source) bool {
		return source.In == nil || slices.ContainsFunc(sources, func(other *relation.Source) bool { return m.elsewhere.isNear[other] && isSame(other.In, source.In) })
	})
}

// gapsElsewhere says what Audit may have missed in other caches. m may be nil.
func (m *markers) gapsElsewhere(groups map[groupKey]*group) (sentences []string) {
	if m == nil {
		return nil
	}
	m.elsewhere.mu.Lock()
	defer m.elsewhere.mu.Unlock()
	if m.elsewhere.skipped.Load() && len(m.doubtful()) > 0 {
		sentences = append(sentences, "A cache that was given to In may be another cluster's, so Audit followed only the calls through the manager's own client.")
	}
	for _, source := range m.setup.Load().Sources {
		kind := source.Watches[0].Router.Kind
		isSeen := source.In == nil || m.ledger.accepted[kind.GVK.Kind]
		for key := range groups {
			isSeen = isSeen || m.isKind(objectID{kind: key.kind}, kind)
		}
		if !isSeen {
			sentences = append(sentences, "Audit saw no "+kind.GVK.Kind+": with In, a relation's List and Get do not go through Client.")
		}
	}
	return sentences
}
