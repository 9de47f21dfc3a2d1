package audit

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// objectID names an object.
type objectID struct {
	kind schema.GroupVersionKind
	key  types.NamespacedName
}

func (id objectID) String() string {
	return id.kind.Kind + " " + object.KeyText(id.key)
}

// sight is the state in which someone found an object. The zero value says nothing about it.
type sight struct {
	version string
	missing bool
}

// then returns which of two reads counts: the first, unless only the second found the object, as after a cache miss.
func (s sight) then(next sight) sight {
	if s == (sight{}) || s.missing && next.version != "" {
		return next
	}
	return s
}

// reading is one request's dependence on one object, which a reconcile has read or written.
type reading struct {
	request *request
	object  *followed
	// active says that the latest reconcile depends on the object. Otherwise its changes only explain reconciles.
	active bool
	// depended says that some reconcile did.
	depended bool
	usedAt   time.Time
	// noted is the state up to which the object's changes are in the request's.
	noted  sight
	writes []*write
	// changes holds those of the request's that are the object's.
	changes []*change
	// written lists the paths that Reconcile sets, whose drift therefore matters.
	written []string

	// role is the closest that the object has had, and presentRole the one that it had when it was last found.
	role, presentRole role
	// roleAt is the state from which the role was told.
	roleAt sight
	// list is the last List that held the object, or nil if it was read by name.
	list *listing
	// expectedIn is the List that must return the object, by what the API server last said of it. It may be nil.
	expectedIn *listing
	// joined says that Audit found it for a List, and that no reconcile has read or written it since.
	joined bool
	// onlyMetadata says that no reconcile has asked for more than that.
	onlyMetadata bool
	coverage     coverage

	verdict
	// updates is the verdict without creations and deletions, which a predicate may pass while it drops every update.
	updates verdict
	// hidden says that the forced reconciles did not get to see a change.
	hidden bool
	// lostPaths lists those of the lost changes. lostUndropped says that one was lost although no marker dropped it.
	lostPaths     []string
	lostUndropped bool
	// dropped is the last update that a marker dropped.
	dropped drop
}

// verdict is a state, and whether Probe gave it.
type verdict struct {
	state  State
	probed bool
}

// raise takes another verdict if that fits before.
func (v *verdict) raise(other verdict) {
	order := []State{NotExercised, Silent, Woken, Lost}
	if slices.Index(order, other.state) > slices.Index(order, v.state) {
		*v = other
	}
}

// prove raises the verdicts of a change's reading.
func (c *change) prove(state State) {
	proved := verdict{state, c.probe}
	if c.reading.raise(proved); !c.changesExistence() {
		c.reading.updates.raise(proved)
	}
}

// disown takes a child's role from an object that has lost its owner. That it woke the request as a child says nothing now.
func (r *reading) disown() {
	if r.role.relation != isChild || r.presentRole.relation == isChild {
		return
	}
	if r.role = r.presentRole; r.state == Woken {
		r.state, r.probed = NotExercised, false
	}
}

// change is one event of an object, as it concerns one request.
type change struct {
	reading *reading
	difference
	// version is that of the event. For a deletion it may be a later one.
	version string
	at      time.Time
	// by is the request's own reconcile that made the change, if one did.
	by *run
	// probe says that Probe made it.
	probe bool
	// settled says that it needs no forced reconcile, since one has seen it.
	settled bool
	// excused says that a reconcile was turned away, or is on its way for another reason, so that nothing can be learned from it.
	excused bool
	// overtaken says that another change came while its forced reconcile was being retried.
	overtaken bool
	// tries counts the forced reconciles that did not see it, the last of which ended at triedAt.
	tries   int
	triedAt time.Time
}

// depend returns the reading of an object, which it adds and has followed if need be. body may be nil.
func (a *Auditor) depend(r *request, id objectID, seen sight, body client.Object) *reading {
	read := r.readings[id]
	if read == nil {
		read = &reading{request: r, noted: seen, verdict: verdict{state: NotExercised}, updates: verdict{state: NotExercised}, onlyMetadata: true}
		r.readings[id] = read
		a.follow(id, read, body)
	}
	read.active, read.joined, read.usedAt = true, false, time.Now()
	return read
}

// saw notes a read. body is nil unless it gave the object.
func (a *Auditor) saw(current *run, id objectID, seen sight, body client.Object) *reading {
	r := current.request
	read := a.depend(r, id, seen, body)
	read.depended = true
	current.sights[read] = current.sights[read].then(seen)
	if r.subject == nil && a.isSubject(r, id) || r.subject != nil && r.subject.object.id == id {
		if r.subject, read.role = read, (role{relation: isSubject}); current.subject == nil && body != nil {
			current.subject = body.DeepCopyObject().(client.Object)
		}
	} else {
		current.keep(read, seen, body)
	}
	read.onlyMetadata = read.onlyMetadata && body != nil && isMetadata(body)
	return read
}

// keep copies an object whose role may have changed.
func (current *run) keep(read *reading, seen sight, body client.Object) {
	if read.roleAt == seen && seen != (sight{}) || read.role.relation == isSubject || body == nil && current.bodies[read] != nil {
		return
	}
	if current.bodies == nil {
		current.bodies = map[*reading]client.Object{}
	}
	if current.bodies[read], read.roleAt = nil, seen; body != nil {
		current.bodies[read] = body.DeepCopyObject().(client.Object)
	}
}

// isSubject reports whether an object is a request's own. Without markers, that is the first that it reads under its own key.
func (a *Auditor) isSubject(r *request, id objectID) bool {
	if a.markers != nil {
		return a.markers.isSubject(r.key, id)
	}
	return id.key == r.key
}

// catchUp adds a change if the followed object is ahead of a reading.
func (a *Auditor) catchUp(read *reading) {
	o, was := read.object, read.noted
	c := &change{reading: read, difference: o.lastChange, version: o.version, probe: o.probing && o.lastChange.isEmpty()}
	switch {
	case !o.known:
		return
	case was == sight{}:
		read.noted = o.sight
		return
	case o.missing && (was.missing || object.IsOlder(o.version, was.version)):
		return
	case o.missing:
		c.difference, c.probe = difference{deleted: true}, false
	case was.missing && !object.IsOlder(o.version, was.version):
		c.difference, c.probe = difference{created: true}, false
	case !object.IsOlder(was.version, o.version):
		return
	}
	read.noted = o.sight
	a.add(c)
}

func (a *Auditor) add(c *change) {
	read, r := c.reading, c.reading.request
	if c.at.IsZero() {
		c.at = time.Now()
	}
	for _, w := range read.writes {
		a.claim(w, c)
	}
	if last := r.last; last != nil && last.judged && last.saw(c) {
		c.settled = true
	}
	// Under a flood, a change stands for the object's previous one too.
	const plenty = 256
	for i := len(read.changes) - 1; len(r.changes) >= plenty && i >= 0; i-- {
		if other := read.changes[i]; other.by == c.by && other.settled == c.settled && !other.excused {
			other.difference, other.version = other.merged(c.difference), c.version
			return
		}
	}
	r.changes, read.changes, a.busy[r] = append(r.changes, c), append(read.changes, c), true
}

// forget drops the changes that pass a test.
func (r *request) forget(test func(*change) bool) {
	r.changes = slices.DeleteFunc(r.changes, func(c *change) bool {
		if !test(c) {
			return false
		}
		c.reading.changes = slices.DeleteFunc(c.reading.changes, func(other *change) bool { return other == c })
		return true
	})
}

// isExpectedSince reports whether a List that must return the object has been made since some time.
func (r *reading) isExpectedSince(start time.Time) bool {
	return r.expectedIn != nil && !r.expectedIn.usedAt.Before(start)
}

// read reports whether a reconcile read the state after a change, and whether that can be told from what it read.
func (current *run) read(c *change) (after, known bool) {
	switch seen := current.sights[c.reading]; {
	case seen == sight{}:
		return false, c.reading.isExpectedSince(current.start)
	case seen.missing:
		return c.deleted || c.reading.noted.missing && c.at.Before(current.start), true
	default:
		return !object.IsOlder(seen.version, c.version), true
	}
}

// saw reports whether a reconcile makes up for a change.
func (current *run) saw(c *change) bool {
	if c.by != nil && !c.by.start.Before(current.start) {
		return false
	}
	after, known := current.read(c)
	return after || !known && c.at.Before(current.start)
}

// mayBeWokenBy reports whether a change's event may have enqueued a reconcile.
func (current *run) mayBeWokenBy(c *change) bool {
	if c.by != nil && !c.by.start.Before(current.start) || c.settled && c.at.Add(skew).Before(current.calm) {
		return false
	}
	after, known := current.read(c)
	return after || !known && c.at.Before(current.start.Add(skew))
}
