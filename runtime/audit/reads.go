package audit

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
	"github.com/predicategen/predicate-gen/runtime/relation"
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
func (r *auditedReconcile) got(ctx context.Context, t observe.Type, key types.NamespacedName, obj client.Object, filled bool) {
	if key.Name == index.ImpossibleName {
		return
	}
	if !filled {
		obj = nil
	} else if obj.GetName() == key.Name {
		key = client.ObjectKeyFromObject(obj) // The namespace of a cluster-scoped kind does not count.
	}
	switch audited := (auditedObject{t.GVK.Kind, key}); {
	case r.covers(ctx, t, key, obj):
	case r.isFilteredOut(t, obj):
		r.noteUncovered(uncoveredRead{audited, "a Filter that lets this " + t.GVK.Kind + " in", true})
	default:
		r.noteUncovered(uncoveredRead{object: audited, advice: r.adviceFor(t)})
	}
}

// listed notes a List. A relation that goes by names does not cover one, since it misses an object that joins the list.
func (r *auditedReconcile) listed(t observe.Type, options *client.ListOptions) {
	setup := r.scope.setup
	for _, wiring := range setup.Sources {
		for _, watch := range wiring.Watches {
			switch {
			case !r.scope.types.IsKind(t, watch.Router.Kind) || wiring.Targets != nil:
			case !watch.Between:
				return
			case options.FieldSelector != nil && strings.Contains(options.FieldSelector.String(), wiring.Indexes[0].Name):
				return // This is the relation's own List, on its way down.
			}
		}
	}
	r.noteUncovered(uncoveredRead{object: auditedObject{t.GVK.Kind, types.NamespacedName{Namespace: options.Namespace}}, advice: r.adviceFor(t)})
}

// covers reports whether a change to an audited, which is nil if it is missing, would wake this request. In doubt it would.
func (r *auditedReconcile) covers(ctx context.Context, t observe.Type, key types.NamespacedName, obj client.Object) bool {
	setup, request := r.scope.setup, r.scope.request
	if r.scope.types.IsKind(t, setup.Kind) && key.Name == request.Name && (key.Namespace == request.Namespace || !setup.Kind.Namespaced) {
		r.noteTargets(obj)
		return true
	}
	// A Mapping may read through the controller's client, and those reads are not Reconcile's.
	ctx = context.WithValue(ctx, scopeKey{r.scope.types}, (*reconcileScope)(nil))
	for _, wiring := range setup.Sources {
		for _, watch := range wiring.Watches {
			if watch.Between || !r.scope.types.IsKind(t, watch.Router.Kind) || shutsOut(watch, obj) {
				continue
			}
			known := obj
			if obj == nil && wiring.Targets != nil {
				known = watch.Router.Kind.New()
				known.SetNamespace(key.Namespace)
				known.SetName(key.Name)
			}
			if known == nil || wiring.Subscriptions != nil {
				return true
			}
			if keys, err := watch.Router.Find(ctx, known, nil); err != nil || slices.Contains(keys, request) {
				return true
			}
		}
	}
	return false
}

// isFilteredOut reports whether a kind has watches, and the Filter of each keeps an object out.
func (r *auditedReconcile) isFilteredOut(t observe.Type, obj client.Object) (filtered bool) {
	for _, wiring := range r.scope.setup.Sources {
		for _, watch := range wiring.Watches {
			if watch.Between || !r.scope.types.IsKind(t, watch.Router.Kind) {
				continue
			}
			if filtered = shutsOut(watch, obj); !filtered {
				return false
			}
		}
	}
	return filtered
}

// shutsOut reports whether the watch's Filter drops every kind of event of an audited, which may be nil.
func shutsOut(w *relation.Watch, obj client.Object) bool {
	users := w.Gate.Users
	// A filter may rely on the Go type that its watch gives it.
	return users != nil && reflect.TypeOf(obj) == reflect.TypeOf(w.Object) &&
		!users.Create(event.CreateEvent{Object: obj}) && !users.Update(event.UpdateEvent{ObjectOld: obj, ObjectNew: obj}) &&
		!users.Delete(event.DeleteEvent{Object: obj}) && !users.Generic(event.GenericEvent{Object: obj})
}

// noteTargets notes what a version of the request's own object names. The index may have an earlier or a later one.
func (r *auditedReconcile) noteTargets(subject client.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, wiring := range r.scope.setup.Sources {
		if subject == nil || wiring.Targets == nil {
			continue
		}
		for _, key := range wiring.Targets(subject) {
			if r.named == nil {
				r.named = map[auditedObject]bool{}
			}
			r.named[auditedObject{wiring.Watches[0].Router.Kind.GVK.Kind, key}] = true
		}
	}
}

// adviceFor returns what would cover the reads of a kind.
func (r *auditedReconcile) adviceFor(t observe.Type) string {
	goType, setup := r.scope.types.GoTypeOf(t), r.scope.setup
	advice := "a NewMapping for " + t.GVK.Kind + ", and pass it to the controller's Watch"
	if goType != nil && goType.Name() != "Unstructured" {
		name := relation.MarkerTypeName(goType)
		advice = "+kube:reads:type=" + strings.TrimPrefix(name, reflect.TypeOf(setup.Kind.Object).Elem().PkgPath()+".")
		if t.Go == nil {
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
	for audited, read := range r.uncovered {
		if read.filtered || !r.named[audited] {
			reads = append(reads, read)
		}
	}
	slices.SortFunc(reads, func(a, b uncoveredRead) int {
		return cmp.Or(cmp.Compare(a.object.kind, b.object.kind), object.CompareKeys(a.object.key, b.object.key))
	})
	return reads
}
