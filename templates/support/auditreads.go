package support

//support:needs audit cachereads kindcheck objecttype

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

// maxAuditedObjects bounds each set of objects that Audit keeps for one reconcile.
const maxAuditedObjects = 1024

// uncoveredRead is a read that no watch seems to cover. For a List, the object has no name.
type uncoveredRead struct {
	object auditedObject
	advice string
	// filtered says that a Filter keeps the object's events out, which no marker makes up for.
	filtered bool
}

// got notes a Get, which may not have filled obj.
func (r *auditedReconcile) got(ctx context.Context, t objectType, key types.NamespacedName, obj client.Object, filled bool) {
	if key.Name == impossibleName {
		return
	}
	if !filled {
		obj = nil
	} else if obj.GetName() == key.Name {
		key = client.ObjectKeyFromObject(obj) // The namespace of a cluster-scoped kind does not count.
	}
	switch object := (auditedObject{t.gvk.Kind, key}); {
	case r.covers(ctx, t, key, obj):
	case r.isFilteredOut(t, obj):
		r.noteUncovered(uncoveredRead{object, "a Filter that lets this " + t.gvk.Kind + " in", true})
	default:
		r.noteUncovered(uncoveredRead{object: object, advice: r.adviceFor(t)})
	}
}

// listed notes a List. A relation that goes by names does not cover one, since it misses an object that joins the list.
func (r *auditedReconcile) listed(t objectType, options *client.ListOptions) {
	setup := r.scope.setup
	for _, wiring := range setup.wirings {
		for _, watch := range wiring.watches {
			switch {
			case !setup.state.isKind(t, watch.router.kind) || wiring.targets != nil:
			case !watch.between:
				return
			case options.FieldSelector != nil && strings.Contains(options.FieldSelector.String(), wiring.indexes[0].name):
				return // This is the relation's own List, on its way down.
			}
		}
	}
	r.noteUncovered(uncoveredRead{object: auditedObject{t.gvk.Kind, types.NamespacedName{Namespace: options.Namespace}}, advice: r.adviceFor(t)})
}

// covers reports whether a change to an object, which is nil if it is missing, would wake this request. In doubt it would.
func (r *auditedReconcile) covers(ctx context.Context, t objectType, key types.NamespacedName, obj client.Object) bool {
	setup, request := r.scope.setup, r.scope.request
	if setup.state.isKind(t, setup.kind) && key.Name == request.Name && (key.Namespace == request.Namespace || !setup.kind.namespaced) {
		r.noteTargets(obj)
		return true
	}
	// A Mapping may read through the controller's client, and those reads are not Reconcile's.
	ctx = context.WithValue(ctx, setup.state, (*reconcileScope)(nil))
	for _, wiring := range setup.wirings {
		for _, watch := range wiring.watches {
			if watch.between || !setup.state.isKind(t, watch.router.kind) || watch.shutsOut(obj) {
				continue
			}
			known := obj
			if obj == nil && wiring.targets != nil {
				known = watch.router.kind.newObject()
				known.SetNamespace(key.Namespace)
				known.SetName(key.Name)
			}
			if known == nil || wiring.subscriptions != nil {
				return true
			}
			if keys, err := watch.router.find(ctx, known, nil); err != nil || slices.Contains(keys, request) {
				return true
			}
		}
	}
	return false
}

// isFilteredOut reports whether a kind has watches, and the Filter of each keeps an object out.
func (r *auditedReconcile) isFilteredOut(t objectType, obj client.Object) (filtered bool) {
	for _, wiring := range r.scope.setup.wirings {
		for _, watch := range wiring.watches {
			if watch.between || !r.scope.setup.state.isKind(t, watch.router.kind) {
				continue
			}
			if filtered = watch.shutsOut(obj); !filtered {
				return false
			}
		}
	}
	return filtered
}

// shutsOut reports whether the watch's Filter drops every kind of event of an object, which may be nil.
func (w *kindWatch) shutsOut(obj client.Object) bool {
	filter := w.filter.usersFilter()
	// A filter may rely on the Go type that its watch gives it.
	return filter != nil && reflect.TypeOf(obj) == reflect.TypeOf(w.object) &&
		!filter.Create(event.CreateEvent{Object: obj}) && !filter.Update(event.UpdateEvent{ObjectOld: obj, ObjectNew: obj}) &&
		!filter.Delete(event.DeleteEvent{Object: obj}) && !filter.Generic(event.GenericEvent{Object: obj})
}

// noteTargets notes what a version of the request's own object names. The index may have an earlier or a later one.
func (r *auditedReconcile) noteTargets(subject client.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, wiring := range r.scope.setup.wirings {
		if subject == nil || wiring.targets == nil {
			continue
		}
		for _, key := range wiring.targets(subject) {
			if r.named == nil {
				r.named = map[auditedObject]bool{}
			}
			r.named[auditedObject{wiring.watches[0].router.kind.gvk.Kind, key}] = true
		}
	}
}

// adviceFor returns what would cover the reads of a kind.
func (r *auditedReconcile) adviceFor(t objectType) string {
	goType, setup := t.goType, r.scope.setup
	if scheme := setup.state.scheme.Load(); goType == nil && scheme != nil {
		goType = scheme.AllKnownTypes()[t.gvk]
	}
	advice := "a NewMapping for " + t.gvk.Kind + ", and pass it to the controller's Watch"
	if goType != nil && goType.Name() != "Unstructured" {
		name := markerTypeName(goType)
		advice = "+kube:reads:type=" + strings.TrimPrefix(name, reflect.TypeOf(setup.kind.object).Elem().PkgPath()+".")
		if t.goType == nil {
			advice += ",metadataOnly=true"
		}
	}
	return advice
}

func (r *auditedReconcile) noteUncovered(read uncoveredRead) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.uncovered == nil {
		r.uncovered = map[auditedObject]uncoveredRead{}
	}
	if len(r.uncovered) < maxAuditedObjects {
		r.uncovered[read.object] = read
	}
}

// uncoveredReads returns the reads that are still not covered when the reconcile ends, sorted. The caller holds the mutex.
func (r *auditedReconcile) uncoveredReads() (reads []uncoveredRead) {
	for object, read := range r.uncovered {
		if read.filtered || !r.named[object] {
			reads = append(reads, read)
		}
	}
	slices.SortFunc(reads, func(a, b uncoveredRead) int {
		return cmp.Or(cmp.Compare(a.object.kind, b.object.kind), compareKeys(a.object.key, b.object.key))
	})
	return reads
}
