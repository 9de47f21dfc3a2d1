package audit

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// call is a request that may change one object.
type call struct {
	verb, subResource string
	obj               client.Object
}

// answersWithObject reports whether the API server sends the object's new version back.
func (c call) answersWithObject() bool {
	return c.verb != "delete" && (c.subResource == "" || c.subResource == "status")
}

func (c call) creates() bool {
	return c.verb == "create" && c.subResource == ""
}

// write is a call that has succeeded.
type write struct {
	by           *run
	began, ended time.Time
	// version is empty if the answer did not tell it.
	version string
	claimed bool
}

// effect is something that a forced reconcile did.
type effect struct {
	text string
	// id is empty for a requeue. from and to are the versions that were compared, if any were.
	id       objectID
	from, to string
	difference
}

// write runs do, follows the object, and in a forced reconcile notes whether it really changed.
func (a *Auditor) write(ctx context.Context, current *run, writer client.Client, c call, do func() error) error {
	id, sent := a.idOf(c.obj, client.ObjectKeyFromObject(c.obj)), c.obj.GetResourceVersion()
	var written []string
	if c.creates() || c.verb == "apply" {
		written = pathsSet(c)
	}
	var before client.Object
	var blind error
	measures := current.isMeasured() && !c.creates()
	if measures {
		before, blind = a.fetch(ctx, writer, id)
	}

	w := &write{by: current, began: time.Now()}
	err := do()
	if w.ended = time.Now(); c.creates() && apierrors.IsAlreadyExists(err) {
		a.got(current, id, sight{}, nil)
	}
	if err != nil {
		return err
	}
	if c.answersWithObject() {
		hideProbe(c.obj)
		w.version = c.obj.GetResourceVersion()
	}
	// A dry run and a review store nothing, and an update that keeps its version has changed nothing.
	isIdle := c.creates() && w.version == "" || w.version != "" && w.version == sent && c.verb != "apply"
	if w.version == sent && c.verb == "apply" {
		w.version = ""
	}

	did := effect{id: id, difference: difference{created: c.creates()}}
	hadEffect := !isIdle
	if c.creates() {
		id.key.Name = c.obj.GetName()
	} else if measures && hadEffect && blind == nil {
		hadEffect = a.measure(ctx, writer, &did, before, w)
	}
	did.text = strings.TrimSuffix(c.verb+" "+id.kind.Kind+"/"+c.subResource, "/") + " " + object.KeyText(id.key)

	a.mu.Lock()
	defer a.mu.Unlock()
	// An Event is a log line.
	if id.kind.Kind == "Event" || current.ended.Load() || c.creates() && isIdle {
		return nil
	}
	if current.wrote = current.wrote || !isIdle; hadEffect && current.isMeasured() {
		current.effects = append(current.effects, did)
	}
	if !a.accepts(id.kind) {
		a.wrote(id, c, w, isIdle).addWritten(written)
		return nil
	}
	found := sight{missing: c.creates() || measures && before == nil && blind == nil}
	if before != nil {
		found.version = before.GetResourceVersion()
	}
	current.glanceAtWrite(id, found, sight{w.version, c.verb == "delete"})
	return nil
}

// wrote follows an object that a reconcile has written, and tells that write's change from others.
func (a *Auditor) wrote(id objectID, c call, w *write, isIdle bool) *reading {
	r, answer := w.by.request, sight{version: w.version}
	var body client.Object
	if c.answersWithObject() && (w.version != "" || c.verb == "apply") {
		body = c.obj
	}
	isNew := r.readings[id] == nil
	read := a.depend(r, id, answer, nil)
	if body != nil {
		w.by.keep(read, answer, body)
	}
	// Reconcile does not depend on what it has deleted, nor on what it has created under a name that it cannot know again.
	if c.verb == "delete" || c.creates() && isNew && c.obj.GetGenerateName() != "" {
		read.active = false
	} else {
		read.depended, read.onlyMetadata = true, false
	}
	if isIdle {
		return read
	}
	const recent = 4
	read.writes = append(read.writes[max(len(read.writes)-recent+1, 0):], w)
	for _, pending := range read.changes {
		a.claim(w, pending)
	}
	// The stream may start, or look the object up, only after its next change.
	if w.version != "" && !w.claimed && (isNew || c.creates() && read.noted.missing) {
		read.noted = answer
		a.presume(read.object, body)
		a.add(&change{reading: read, difference: difference{created: c.creates()}, version: w.version, at: w.ended})
	}
	return read
}

// claim marks a change as Reconcile's own if w made it.
func (a *Auditor) claim(w *write, c *change) {
	if w.claimed || c.by != nil || c.probe || c.at.Before(w.began) || w.version != c.version && (w.version != "" || c.at.Sub(w.ended) > 2*skew) {
		return
	}
	w.claimed, c.by = true, w.by
	a.ledger.stamps.add(c.reading.object.id.kind.Kind, c.stamps)
	c.reading.addWritten(without(c.paths, c.stamps))
}

// addWritten notes paths that Reconcile sets. A spec counts as a whole.
func (r *reading) addWritten(paths []string) {
	for _, path := range paths {
		top, _, _ := strings.Cut(path, ".")
		switch {
		case path == "metadata.labels" || path == "metadata.annotations":
			r.written = union(r.written, []string{path})
		case top != "metadata" && top != "status":
			r.written = union(r.written, []string{top})
		}
	}
}

// pathsSet returns the paths that a creation or an apply states.
func pathsSet(c call) (paths []string) {
	for _, d := range snapshotOf(c.obj, nil) {
		paths = append(paths, d.path)
	}
	return paths
}

// measure compares an object before a write with what the API server has now, and reports whether it has changed.
func (a *Auditor) measure(ctx context.Context, writer client.Client, did *effect, before client.Object, w *write) bool {
	if before != nil && w.version == before.GetResourceVersion() {
		return false
	}
	after, err := a.fetch(ctx, writer, did.id)
	switch {
	case err != nil:
		return true
	case before == nil || after == nil:
		did.created, did.deleted = after != nil, before != nil
		return did.changesExistence()
	}
	goType := a.goTypeOf(did.id.kind)
	did.from, did.to, did.difference = before.GetResourceVersion(), after.GetResourceVersion(), diff(snapshotOf(before, goType), snapshotOf(after, goType))
	return did.from != did.to
}

// fetch returns an object from a client's API server, or nil if it is missing.
func (a *Auditor) fetch(ctx context.Context, writer client.Client, id objectID) (client.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	obj := emptyObject(id)
	if err := a.liveReader(writer).Get(ctx, id.key, obj); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return obj, nil
}

// liveReader returns what reads unstructured objects from a client's API server. Most
// clients do, but the manager's may cache them. One with another mapper may be of another cluster.
func (a *Auditor) liveReader(writer client.Client) client.Reader {
	if c, mapper := a.cluster.Load(), writer.RESTMapper(); c != nil && reflect.ValueOf(mapper).Comparable() && mapper == c.RESTMapper() {
		return c
	}
	return writer
}

// deleteAll runs do. In a forced reconcile, each object that it deletes is an effect.
func (a *Auditor) deleteAll(ctx context.Context, current *run, writer client.Client, example client.Object, options *client.DeleteAllOfOptions, do func() error) error {
	if !current.isMeasured() || len(options.DryRun) > 0 {
		return do()
	}
	kind := a.types.Of(example).GVK
	doomed := emptyList(kind)
	listCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	listErr := a.liveReader(writer).List(listCtx, doomed, &options.ListOptions)
	if err := do(); err != nil {
		return err
	}
	var texts []string
	if listErr != nil {
		texts = []string{"delete " + kind.Kind + " in bulk"}
	}
	for _, obj := range itemsOf(doomed) {
		if obj.GetDeletionTimestamp() == nil {
			texts = append(texts, "delete "+objectID{kind, client.ObjectKeyFromObject(obj)}.String())
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if current.ended.Load() {
		return nil
	}
	for _, text := range texts {
		current.effects = append(current.effects, effect{text: text, id: objectID{kind: kind}, difference: difference{deleted: true}})
	}
	return nil
}

// realEffects leaves out what a reconcile would have done in any case: writing the time, and what a loop writes.
func (a *Auditor) realEffects(effects []effect) []effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e effect) bool { return e.isStamp() || a.ledger.loops.holdsAll(e.id.kind.Kind, e.difference) })
}
