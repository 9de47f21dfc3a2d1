package support

//support:needs audit cachereads kindcheck objecttype

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxAuditedObjects bounds each set of objects that Audit keeps for one reconcile.
const maxAuditedObjects = 1024

// uncoveredRead is a read that no watch seems to cover. For a List, the object has no name.
type uncoveredRead struct {
	object auditedObject
	advice string
}

// got notes a Get. If the object was not found, obj is of no use.
func (r *auditedReconcile) got(ctx context.Context, t objectType, key types.NamespacedName, obj client.Object, found bool) {
	if key.Name == impossibleName {
		return
	}
	if !found {
		obj = nil
	} else if obj.GetName() == key.Name {
		key = client.ObjectKeyFromObject(obj) // The namespace of a cluster-scoped kind does not count.
	}
	if !r.covers(ctx, t, key, obj) {
		r.noteUncovered(t, key)
	}
}

// listed notes a List.
func (r *auditedReconcile) listed(ctx context.Context, t objectType, options *client.ListOptions, list client.ObjectList) {
	setup, byName := r.scope.setup, false
	for _, wiring := range setup.wirings {
		for _, watch := range wiring.watches {
			switch {
			case !setup.state.isKind(t, watch.router.kind):
			case wiring.targets != nil:
				byName = true
			case !watch.between:
				return
			case options.FieldSelector != nil && strings.Contains(options.FieldSelector.String(), wiring.indexes[0].name):
				return // This is the relation's own List, on its way down.
			}
		}
	}
	if !byName {
		r.noteUncovered(t, types.NamespacedName{Namespace: options.Namespace})
		return
	}
	_ = apimeta.EachListItem(list, func(item k8sruntime.Object) error { // The client has filled this list.
		if obj, ok := item.(client.Object); ok {
			r.got(ctx, t, client.ObjectKeyFromObject(obj), obj, true)
		}
		return nil
	})
}

// covers reports whether a change to an object, which is nil if it is missing, would wake this request. In doubt it would.
func (r *auditedReconcile) covers(ctx context.Context, t objectType, key types.NamespacedName, obj client.Object) bool {
	setup, request := r.scope.setup, r.scope.request
	if setup.state.isKind(t, setup.kind) && key.Name == request.Name && (key.Namespace == request.Namespace || !setup.kind.namespaced) {
		r.noteTargets(obj)
		return true
	}
	for _, wiring := range setup.wirings {
		for _, watch := range wiring.watches {
			if watch.between || !setup.state.isKind(t, watch.router.kind) {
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

func (r *auditedReconcile) noteUncovered(t objectType, key types.NamespacedName) {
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

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.uncovered == nil {
		r.uncovered = map[auditedObject]uncoveredRead{}
	}
	if object := (auditedObject{t.gvk.Kind, key}); len(r.uncovered) < maxAuditedObjects {
		r.uncovered[object] = uncoveredRead{object, advice}
	}
}

// uncoveredReads returns the reads that are still not covered when the reconcile ends, sorted. The caller holds the mutex.
func (r *auditedReconcile) uncoveredReads() (reads []uncoveredRead) {
	for object, read := range r.uncovered {
		if !r.named[object] {
			reads = append(reads, read)
		}
	}
	slices.SortFunc(reads, func(a, b uncoveredRead) int {
		return cmp.Or(cmp.Compare(a.object.kind, b.object.kind), compareKeys(a.object.key, b.object.key))
	})
	return reads
}
