package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// maxUnreturned is how many objects Audit follows that should be in a List, and that it has not returned.
const maxUnreturned = 32

// listing is one request's dependence on which objects a List returns. Each of those is a reading too.
type listing struct {
	request *request
	scope
	labels labels.Selector
	fields fields.Selector
	stream *stream
	active bool
	// whole says that it has asked for more than metadata.
	whole bool
	// since is when it last became active.
	since, usedAt time.Time

	// joined holds the members that only Audit has seen. full says that it left more out.
	joined []*reading
	full   bool

	// repeat is set if only the List's reader can tell the members, as with the index of a cache.
	repeat repeater
	// stirredAt is when an object last changed that may have joined, and repeatedAt when Audit last looked.
	stirredAt, repeatedAt time.Time
	coverage              coverage
}

// selection says what the List selects by. It holds no value, since one may come from a field.
func (l *listing) selection() string {
	var by []string
	requirements, _ := l.labels.Requirements()
	for _, requirement := range requirements {
		by = append(by, "label "+requirement.Key())
	}
	for _, requirement := range l.fields.Requirements() {
		by = append(by, "field "+requirement.Field)
	}
	if by == nil {
		return ""
	}
	return " by " + strings.Join(union(by, nil), " and ")
}

func (l *listing) String() string {
	if l.namespace == "" {
		return l.kind.Kind + l.selection()
	}
	return l.kind.Kind + " in namespace " + l.namespace + l.selection()
}

func itemsOf(list client.ObjectList) (items []client.Object) {
	_ = apimeta.EachListItem(list, func(item runtime.Object) error { // The client has decoded it as a list.
		if obj, ok := item.(client.Object); ok {
			items = append(items, obj)
		}
		return nil
	})
	return items
}

// listed notes the answer to a List.
func (a *Auditor) listed(current *run, kind schema.GroupVersionKind, result client.ObjectList, opts []client.ListOption, newRepeater func() repeater) {
	options := (&client.ListOptions{}).ApplyOptions(opts)
	list := &listing{request: current.request, scope: scope{kind, options.Namespace}, labels: labels.Everything(), fields: fields.Everything()}
	if a.cluster.Load().isClusterScoped(list.kind) {
		list.namespace = ""
	}
	if options.LabelSelector != nil {
		list.labels = options.LabelSelector
	}
	if options.FieldSelector != nil {
		list.fields = options.FieldSelector
	}
	name, items := fmt.Sprint(list.scope, list.labels, list.fields), itemsOf(result)

	a.mu.Lock()
	defer a.mu.Unlock()
	if current.ended.Load() {
		return
	}
	if a.accepts(list.kind) {
		current.glanceAt(objectID{kind, client.ObjectKey{Name: name + options.Continue}}, sightOfAll(items))
		return
	}
	r := current.request
	known := r.listings[name]
	if known != nil {
		list = known
	} else {
		if !list.fields.Empty() || options.Limit > 0 || options.Raw != nil {
			list.repeat = newRepeater()
		}
		a.enlist(list, name)
	}
	_, onlyMetadata := result.(*metav1.PartialObjectMetadataList)
	list.whole = list.whole || !onlyMetadata
	wasActive := list.active
	if list.active, list.usedAt = true, time.Now(); !wasActive {
		list.since = list.usedAt
	}
	a.ledger.listed(list, len(items) > 0)
	joinedAt := current.start
	if list.full {
		joinedAt = r.leftOutAt
	}
	for _, item := range items {
		id := objectID{list.kind, client.ObjectKeyFromObject(item)}
		isNew := r.readings[id] == nil
		read := a.saw(current, id, sight{version: item.GetResourceVersion()}, item)
		if read.list = list; isNew && wasActive { // Its event may be what woke this reconcile.
			a.add(&change{reading: read, difference: difference{created: true}, version: item.GetResourceVersion(), at: joinedAt})
		}
	}
}

// repeater makes a List again. It returns nothing if that fails.
type repeater func(context.Context) []client.Object

func repeaterOf(reader client.Reader, result client.ObjectList, stated schema.GroupVersionKind, opts []client.ListOption) repeater {
	empty := result.DeepCopyObject().(client.ObjectList)
	empty.GetObjectKind().SetGroupVersionKind(stated)
	_ = apimeta.SetList(empty, nil)
	return func(ctx context.Context) []client.Object {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		list := empty.DeepCopyObject().(client.ObjectList)
		if reader.List(ctx, list, opts...) != nil {
			return nil
		}
		return itemsOf(list)
	}
}

func (a *Auditor) enlist(list *listing, name string) {
	if list.request.listings == nil {
		list.request.listings = map[string]*listing{}
	}
	list.stream = a.streamFor(list.scope)
	list.request.listings[name], list.stream.listings[list] = list, true
	list.resync()
}

// resync has the stream look for the members that Audit lacks.
func (l *listing) resync() {
	l.full, l.stream.unsyncedLists[l] = false, true
	l.stream.signal()
}

func (a *Auditor) unlist(list *listing) {
	delete(list.stream.listings, list)
	delete(list.stream.unsyncedLists, list)
	a.closeIfUnused(list.stream)
}

// selects reports whether an object has the namespace and the labels of the List.
func (l *listing) selects(obj client.Object) bool {
	return (l.namespace == "" || l.namespace == obj.GetNamespace()) && l.labels.Matches(labels.Set(obj.GetLabels()))
}

// expect notes whether the reading's List must return an object, which is nil if it is missing.
func (r *reading) expect(obj client.Object) {
	if r.expectedIn = nil; obj != nil && r.list != nil && r.list.repeat == nil && r.list.selects(obj) {
		r.expectedIn = r.list
	}
}

// offer shows a listing an object that has changed, and may have joined it.
func (a *Auditor) offer(list *listing, id objectID, obj client.Object) {
	switch read, o := list.request.readings[id], a.objects[id]; {
	case !list.active || read != nil && read.active || !list.selects(obj):
	case o != nil && object.IsOlder(obj.GetResourceVersion(), o.version):
	case list.repeat != nil:
		list.stirredAt, a.busy[list.request] = time.Now(), true
	case list.full || list.unreturned() >= maxUnreturned:
		list.full, list.request.leftOutAt = true, time.Now()
	default:
		a.join(list, id, obj)
		list.joined = append(list.joined, list.request.readings[id])
	}
}

// unreturned counts the joined objects that the List has yet to return.
func (l *listing) unreturned() int {
	l.joined = slices.DeleteFunc(l.joined, func(read *reading) bool { return !read.joined || !read.active || read.expectedIn != l })
	return len(l.joined)
}

func (a *Auditor) join(list *listing, id objectID, obj client.Object) {
	r, seen := list.request, sight{version: obj.GetResourceVersion()}
	known := r.readings[id]
	if known != nil && known.active || !list.active {
		return
	}
	read := a.depend(r, id, seen, obj)
	if read.list, read.depended, read.joined = list, true, true; known == nil {
		read.role = role{relation: isListed}
	}
	read.onlyMetadata = read.onlyMetadata && !list.whole
	read.expect(obj)
	a.ledger.listed(list, true)
	if !slices.ContainsFunc(read.changes, func(c *change) bool { return c.version == seen.version }) {
		a.add(&change{reading: read, difference: difference{created: true}, version: seen.version})
	}
}

// syncList finds the members that a listing has gained before its stream could tell.
func (a *Auditor) syncList(ctx context.Context, list *listing) error {
	if list.repeat != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		list.stirredAt, a.busy[list.request] = time.Now(), true
		return nil
	}
	for next := ""; ; {
		page := emptyList(list.kind)
		if err := a.cluster.Load().List(ctx, page, &client.ListOptions{Namespace: list.namespace, LabelSelector: list.labels, Limit: 200, Continue: next}); err != nil {
			return err
		}
		a.mu.Lock()
		for _, obj := range itemsOf(page) {
			id := objectID{list.kind, client.ObjectKeyFromObject(obj)}
			o := a.objects[id] // One that joins is looked up by itself, since the stream may have passed over its deletion.
			if a.offer(list, id, obj); o != nil {
				delete(o.stream.unsynced, o)
				a.observe(o, obj, obj.GetResourceVersion())
			}
		}
		full := list.full
		a.mu.Unlock()
		if next = page.GetContinue(); next == "" || full {
			return nil
		}
	}
}

// stirred returns the listings to repeat now, and whether any will be later. A cache gets Audit's patience to show a new member.
func (a *Auditor) stirred(r *request, now time.Time) (due []*listing, later bool) {
	for _, list := range r.listings {
		if list.full && list.unreturned() == 0 {
			list.resync()
		}
		if !list.active || list.stirredAt.IsZero() || list.repeatedAt.After(list.stirredAt.Add(a.patience)) {
			continue
		}
		if later = true; now.Sub(list.repeatedAt) > a.patience/2 {
			list.repeatedAt, due = now, append(due, list)
		}
	}
	return due, later
}

func (a *Auditor) repeat(ctx context.Context, list *listing) {
	items := list.repeat(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, obj := range items {
		a.join(list, objectID{list.kind, client.ObjectKeyFromObject(obj)}, obj)
	}
}
