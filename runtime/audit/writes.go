package audit

import (
	"context"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
)

// auditedWrite is a request that may change one object.
type auditedWrite struct {
	verb, subResource string
	obj               client.Object
}

// write runs do, and notes it as an effect if it really changes an object.
func (r *auditedReconcile) write(ctx context.Context, writer client.Client, w auditedWrite, do func() error) error {
	t, reader := r.scope.types.Of(w.obj), r.liveReader(writer)
	// A write of the object or its status answers with the new version. Only a creation and an update also know the old one.
	returnsObject := w.verb != "delete" && (w.subResource == "" || w.subResource == "status")
	before, known := w.obj.GetResourceVersion(), true
	if knowsBefore := returnsObject && (w.verb == "create" || w.verb == "update" && before != ""); len(r.causes) > 0 && !knowsBefore {
		if live, ok := liveVersion(ctx, reader, t, w.obj); ok {
			before = live
		} else {
			known = returnsObject
		}
	}
	sent := w.obj.GetResourceVersion()
	if err := do(); err != nil {
		return err
	}

	audited := auditedObject{t.GVK.Kind, client.ObjectKeyFromObject(w.obj)}
	// An object that Reconcile adopts or deletes is no longer one that it merely read.
	settled := w.verb == "delete" || r.covers(ctx, t, audited.key, w.obj)
	changed := false
	switch after := w.obj.GetResourceVersion(); {
	case len(r.causes) == 0:
	case returnsObject: // The version that was sent may be newer than the one that a cache gave.
		changed = after != before && after != sent
	default:
		live, ok := liveVersion(ctx, reader, t, w.obj)
		changed = !known || !ok || live != before
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if settled {
		delete(r.uncovered, audited)
	}
	if changed {
		r.noteEffect(audited, strings.TrimSuffix(w.verb+" "+audited.kind+"/"+w.subResource, "/")+" "+object.KeyText(audited.key))
	}
	return nil
}

// deleteAll runs do, and notes each object that it deletes as an effect.
func (r *auditedReconcile) deleteAll(ctx context.Context, writer client.Client, kind client.Object, options *client.DeleteAllOfOptions, do func() error) error {
	if len(r.causes) == 0 || len(options.DryRun) > 0 {
		return do()
	}
	gvk, doomed := r.scope.types.Of(kind).GVK, &unstructured.UnstructuredList{}
	doomed.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	listCtx, cancel := context.WithTimeout(ctx, auditReadTimeout)
	defer cancel()
	listErr := r.liveReader(writer).List(listCtx, doomed, &options.ListOptions)
	if err := do(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if listErr != nil {
		r.noteEffect(auditedObject{kind: gvk.Kind}, "delete "+gvk.Kind+" in bulk")
	}
	for i := range doomed.Items {
		if key := client.ObjectKeyFromObject(&doomed.Items[i]); doomed.Items[i].GetDeletionTimestamp() == nil {
			r.noteEffect(auditedObject{gvk.Kind, key}, "delete "+gvk.Kind+" "+object.KeyText(key))
		}
	}
	return nil
}

// noteEffect needs the mutex to be held.
func (r *auditedReconcile) noteEffect(audited auditedObject, effect string) {
	const maxEffects = 16
	if r.written == nil {
		r.written = map[auditedObject]bool{}
	}
	if len(r.written) < maxAuditedObjects {
		r.written[audited] = true
	}
	if len(r.effects) < maxEffects {
		r.effects = object.Distinct(append(r.effects, effect))
	}
}

const auditReadTimeout = 5 * time.Second

// liveReader returns what reads unstructured objects from a client's API server. Most
// clients do, but the manager's may cache them. One with another mapper may be of another cluster.
func (r *auditedReconcile) liveReader(writer client.Client) client.Reader {
	if mgr, mapper := r.scope.setup.Manager, writer.RESTMapper(); mgr != nil && reflect.ValueOf(mapper).Comparable() && mapper == mgr.GetRESTMapper() {
		return mgr.GetAPIReader()
	}
	return writer
}

// liveVersion returns an object's resourceVersion, which is empty if it is missing.
func liveVersion(ctx context.Context, reader client.Reader, t observe.Type, obj client.Object) (version string, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, auditReadTimeout)
	defer cancel()
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(t.GVK)
	err := reader.Get(ctx, client.ObjectKeyFromObject(obj), live)
	return live.GetResourceVersion(), err == nil || apierrors.IsNotFound(err)
}
