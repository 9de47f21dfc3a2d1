package audit

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/controller"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// markers is what a generated controller can tell its Auditor. It is that controller's Observer.
type markers struct {
	*Auditor
	kind  *object.Kind
	setup atomic.Pointer[controller.Setup]

	elsewhere elsewhere
}

// drop is an update that a marker dropped as unchanged.
type drop struct {
	marker, version string
}

func (m *markers) SetUp(setup *controller.Setup) {
	m.use(setup.Manager)
	setup.Extra, setup.Guarded, setup.Dropped = append(setup.Extra, m.Source()), m.guarded, m.noteDrop
	m.setup.Store(setup)
}

func (m *markers) Reconcile(ctx context.Context, request reconcile.Request, next reconcile.Reconciler) (reconcile.Result, error) {
	return m.reconcile(ctx, request, next)
}

func (m *markers) isKind(id objectID, kind *object.Kind) bool {
	return m.types.IsKind(observe.Type{GVK: id.kind}, kind)
}

func (m *markers) isSubject(request types.NamespacedName, id objectID) bool {
	return id.key == request && m.isKind(id, m.kind)
}

// delay returns the longest time for which a relation holds a request back. m may be nil.
func (m *markers) delay() (longest time.Duration) {
	if m == nil {
		return 0
	}
	for _, source := range m.setup.Load().Sources {
		longest = max(longest, source.Watches[0].Router.Delay)
	}
	return longest
}

// noteDrop tells the readings of an object which marker dropped its update. Audit need not wait for that event.
func (m *markers) noteDrop(watch *relation.Watch, obj client.Object) {
	if !m.on.Load() || watch.Gate.Marker == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	keys, _ := watch.Router.Find(ctx, obj, nil) // A lookup that fails costs only the marker's name.
	id := objectID{m.types.Of(watch.Object).GVK, client.ObjectKeyFromObject(obj)}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range keys {
		if r := m.requests[key]; r != nil && r.readings[id] != nil {
			r.readings[id].dropped = drop{watch.Gate.Marker, obj.GetResourceVersion()}
		}
	}
}

func (c *change) isDropped() bool {
	dropped := c.reading.dropped
	return dropped.marker != "" && !c.changesExistence() && !object.IsOlder(dropped.version, c.version)
}

// ownsMarker returns the marker that watches a group of children, or "". m may be nil.
func (m *markers) ownsMarker(key groupKey) string {
	if m == nil || key.role.relation != isChild {
		return ""
	}
	at := slices.IndexFunc(m.setup.Load().Sources, func(source *relation.Source) bool {
		watch := source.Watches[0]
		return len(source.Watches) == 1 && strings.HasPrefix(watch.Gate.Marker, "+kube:owns") && m.isKind(objectID{kind: key.kind}, watch.Router.Kind)
	})
	if at < 0 {
		return ""
	}
	return m.setup.Load().Sources[at].Watches[0].Gate.Marker
}
