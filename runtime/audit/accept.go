package audit

import (
	"hash/maphash"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// glance is what one reconcile knows of an object, or a List, of an accepted kind. Audit does not follow
// those, but a change of one may be why a forced reconcile has an effect.
type glance struct {
	// found is the state in which the reconcile found it, and left that after its own writes.
	found, left sight
	written     bool
}

// glanceAt notes the state of an accepted object before a write, or at a read.
func (current *run) glanceAt(id objectID, seen sight) {
	if current.glances == nil {
		current.glances = map[objectID]glance{}
	}
	if g := current.glances[id]; !g.written {
		current.glances[id] = glance{found: g.found.then(seen), left: g.found.then(seen)}
	}
}

// glanceAtWrite notes a write of an accepted object.
func (current *run) glanceAtWrite(id objectID, before, after sight) {
	current.glanceAt(id, before)
	current.glances[id] = glance{current.glances[id].found, after, true}
}

// sightOfAll gives a List one version, whatever the order of its items.
func sightOfAll(items []client.Object) sight {
	var sum uint64
	for _, item := range items {
		sum += maphash.String(seed, item.GetNamespace()+"/"+item.GetName()+"/"+item.GetResourceVersion())
	}
	return sight{version: strconv.FormatUint(sum, 36)}
}

// acceptedChangedSince reports whether a reconcile found something accepted otherwise than another left it.
func (current *run) acceptedChangedSince(last *run) bool {
	for id, g := range current.glances {
		if was, is := last.glances[id].left, g.found; was != is && was != (sight{}) && is != (sight{}) {
			return true
		}
	}
	return false
}
