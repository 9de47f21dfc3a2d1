package audit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/relation"
)

// coverage says whether a marker covers a read. That is asked when the request is
// at rest, since until then an index may lag behind what Reconcile saw, or be ahead.
type coverage struct {
	pending, uncovered bool
	// body is the object while the question is pending, or nil if it is missing.
	body client.Object
}

// awaitCoverage notes the questions that a reconcile raises. subject may be nil.
func (a *Auditor) awaitCoverage(current *run, subject client.Object, bodies map[*reading]client.Object) {
	if a.markers == nil {
		return
	}
	for read, body := range bodies {
		_, wasRead := current.sights[read]
		if (wasRead || read.coverage.pending) && !read.coverage.uncovered {
			// The members of a List stand or fall with it.
			if read.coverage = (coverage{}); read.list == nil && !a.markers.names(subject, read.object.id) {
				read.coverage = coverage{pending: true, body: body}
			}
		}
	}
}

// coverageChecks returns the pending questions of a request, to be asked without the lock.
func (a *Auditor) coverageChecks(r *request) (checks []func(context.Context)) {
	if a.markers == nil {
		return nil
	}
	for _, read := range r.readings {
		asked, last := read.coverage, r.last
		if read.coverage = (coverage{uncovered: asked.uncovered}); !asked.pending || !read.active {
			continue
		}
		checks = append(checks, func(ctx context.Context) {
			covered := a.markers.covers(ctx, r.key, read.object.id, asked.body)
			a.mu.Lock()
			defer a.mu.Unlock()
			switch {
			case covered:
			case r.running == nil && r.last == last && a.queue.Len() == 0:
				read.coverage.uncovered = true
				read.disown()
				a.ledger.findings = append(a.ledger.findings, a.findingOf(read, difference{}, nil))
			case !read.coverage.pending:
				read.coverage, a.busy[r] = asked, true
			}
		})
	}
	for _, list := range r.listings {
		if list.active && !list.coverage.uncovered && !a.markers.coversList(list) {
			list.coverage.uncovered = true
			a.ledger.findings = append(a.ledger.findings, Finding{
				Request: r.key, Key: types.NamespacedName{Namespace: list.namespace}, Kind: list.kind.Kind, list: list.String(), advice: a.adviceForList(list),
			})
		}
	}
	return checks
}

// adviceForList goes by the members, if there are any.
func (a *Auditor) adviceForList(list *listing) string {
	groups := map[groupKey]*group{}
	for _, read := range list.request.readings {
		if read.list == list {
			a.ledger.count(groups, read)
		}
	}
	if len(groups) == 0 {
		groups[groupKey{list.kind, role{relation: isListed}}] = &group{whole: true, uncovered: true}
	}
	return strings.Join(a.advise(groups), " ")
}

// names reports whether a ref of the subject, as Reconcile read it, names an object.
func (m *markers) names(subject client.Object, id objectID) bool {
	if subject = m.asWatched(subject, m.kind.Object); subject == nil {
		return false
	}
	return slices.ContainsFunc(m.setup.Load().Sources, func(source *relation.Source) bool {
		return source.Targets != nil && m.isKind(id, source.Watches[0].Router.Kind) && slices.Contains(source.Targets(subject), id.key)
	})
}

// asWatched returns obj in the Go type of example, or nil.
func (m *markers) asWatched(obj, example client.Object) client.Object {
	if obj == nil {
		return nil
	}
	converted := example.DeepCopyObject().(client.Object)
	if loose, ok := converted.(runtime.Unstructured); ok {
		loose.SetUnstructuredContent(maps.Clone(contentOf(obj)))
	} else if runtime.DefaultUnstructuredConverter.FromUnstructured(contentOf(obj), converted) != nil {
		return nil
	}
	converted.GetObjectKind().SetGroupVersionKind(example.GetObjectKind().GroupVersionKind())
	return converted
}

// covers reports whether a marker maps an object, which is nil if it is missing, to a request. In doubt one does.
func (m *markers) covers(ctx context.Context, request types.NamespacedName, id objectID, obj client.Object) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, source := range m.setup.Load().Sources {
		for _, watch := range source.Watches {
			if watch.Between || !m.isKind(id, watch.Router.Kind) {
				continue
			}
			known := m.asWatched(obj, watch.Object)
			if obj == nil && source.Targets != nil {
				known = m.asWatched(emptyObject(id), watch.Object)
			}
			if known == nil || source.Subscriptions != nil {
				return true
			}
			if keys, err := watch.Router.Find(ctx, known, nil); err != nil || slices.Contains(keys, request) {
				return true
			}
		}
	}
	return false
}

// coversList is false for a relation that goes by names, which misses an object that joins the list.
func (m *markers) coversList(list *listing) bool {
	for _, source := range m.setup.Load().Sources {
		for _, watch := range source.Watches {
			// A kind between is covered only for the relation's own List, on its way down.
			if m.isKind(objectID{kind: list.kind}, watch.Router.Kind) && source.Targets == nil &&
				(!watch.Between || strings.Contains(list.fields.String(), source.Indexes[0].Name)) {
				return true
			}
		}
	}
	return false
}
