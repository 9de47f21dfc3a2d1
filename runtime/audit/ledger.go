package audit

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// State is what Audit knows about the events of an object that was read, or of a kind.
type State string

// An object has the first of these that fits. A kind is Lost if any of its objects is, else Silent, else Woken.
const (
	// Lost says that a change was followed by nothing, and that the forced reconcile had an effect.
	Lost State = "Lost"
	// Woken says that a change was followed by a reconcile that nothing else explains.
	Woken State = "Woken"
	// Silent says that it changed, nothing ever followed, and the forced reconciles did nothing.
	Silent State = "Silent"
	// NotExercised says that it never changed, or that a requeue or another event hid the answer.
	NotExercised State = "NotExercised"
)

// kindOrder is the order in which objects decide the state of their kind.
var kindOrder = []State{Lost, Silent, Woken, NotExercised}

// ledger is what outlasts the requests. It grows with the kinds and paths, and not with the objects.
type ledger struct {
	reconciles, forced int
	// groups counts the readings that were pruned.
	groups map[groupKey]*group
	// lists says of each sort of List whether one ever had a member.
	lists    map[listKey]bool
	accepted map[string]bool
	// childNames holds the patterns by which children are named, so that a missing one is known as a child.
	childNames map[kindPath]bool
	// failures says why a scope is not being watched.
	failures map[scope]error
	// undecided holds the kinds of the changes that may have been lost.
	undecided map[string]bool
	// strayCalls says that Audit could not tell which reconcile made a call.
	strayCalls bool
	// stamps holds the paths at which Reconcile has written nothing but the time, and loops those that keep reconciles going.
	stamps, loops pathSet

	// findings and notices wait to be published.
	findings []Finding
	notices  []string
	logged   map[string]bool
}

type listKey struct {
	kind      schema.GroupVersionKind
	selection string
}

type groupKey struct {
	kind schema.GroupVersionKind
	role role
}

// group sums up the readings of one kind in one role.
type group struct {
	// updates counts the readings by their verdict on updates alone.
	states, updates tallies
	// whole says that more than metadata was read. The other flags, and the paths, are those of any reading.
	whole, hidden, uncovered, lostUndropped bool
	lostPaths, written                      []string
	// dropped holds the lost paths by the marker that dropped them.
	dropped map[string][]string
}

// tally counts the readings in one state.
type tally struct {
	count, probed int
	// example is the first of their objects by name.
	example types.NamespacedName
}

type tallies map[State]tally

func (all tallies) add(v verdict, key types.NamespacedName) {
	t := all[v.state]
	if t.count++; t.count == 1 || object.CompareKeys(key, t.example) < 0 {
		t.example = key
	}
	if v.probed {
		t.probed++
	}
	all[v.state] = t
}

func (all tallies) state() State {
	if at := slices.IndexFunc(kindOrder, func(state State) bool { return all[state].count > 0 }); at >= 0 {
		return kindOrder[at]
	}
	return NotExercised
}

func newLedger() ledger {
	return ledger{
		groups: map[groupKey]*group{}, lists: map[listKey]bool{}, accepted: map[string]bool{}, failures: map[scope]error{},
		stamps: pathSet{}, loops: pathSet{}, logged: map[string]bool{}, childNames: map[kindPath]bool{}, undecided: map[string]bool{},
	}
}

func (l *ledger) listed(list *listing, hasMember bool) {
	key := listKey{list.kind, list.selection()}
	l.lists[key] = l.lists[key] || hasMember
}

// leaveOpen notes changes whose forced reconcile had an effect that may have another cause.
func (l *ledger) leaveOpen(changes []*change) {
	for _, c := range changes {
		if !c.probe {
			l.undecided[c.reading.object.id.kind.Kind] = true
		}
	}
}

// unsafePaths lists the paths of a kind that no advice may have watched, since that would make a loop.
func (l *ledger) unsafePaths(kind string) []string {
	return union(l.stamps.of(kind), l.loops.of(kind))
}

// count adds a reading to its group.
func (l *ledger) count(groups map[groupKey]*group, read *reading) {
	// What Reconcile has only created and left alone, or deleted, is nothing that it depends on.
	if !read.depended && read.state != Lost {
		return
	}
	key := groupKey{read.object.id.kind, read.role}
	// Reconcile may have found what Audit's watch has yet to report.
	if key.role.relation == isOther && read.noted.missing && read.roleAt.version == "" && l.childNames[namePattern(read)] {
		key.role.relation = isChild
	}
	if groups[key] == nil {
		groups[key] = &group{states: tallies{}, updates: tallies{}, dropped: map[string][]string{}}
	}
	g := groups[key]
	g.states.add(read.verdict, read.object.id.key)
	g.updates.add(read.updates, read.object.id.key)
	g.whole, g.hidden, g.lostUndropped = g.whole || !read.onlyMetadata, g.hidden || read.hidden, g.lostUndropped || read.lostUndropped
	g.lostPaths, g.written = union(g.lostPaths, read.lostPaths), union(g.written, read.written)
	// A watch of the user's own may cover what no marker does.
	if read.state != Woken && (read.coverage.uncovered || read.list != nil && read.list.coverage.uncovered) {
		g.uncovered = true
	}
	if marker := read.dropped.marker; read.state == Lost && marker != "" && !read.lostUndropped {
		g.dropped[marker] = union(g.dropped[marker], read.lostPaths)
	}
}

// currentGroups returns the groups of all readings, past and present. A List that never had a member is an empty group.
func (a *Auditor) currentGroups() map[groupKey]*group {
	groups := map[groupKey]*group{}
	for key, g := range a.ledger.groups {
		copied := *g
		copied.states, copied.updates, copied.dropped = maps.Clone(g.states), maps.Clone(g.updates), maps.Clone(g.dropped)
		groups[key] = &copied
	}
	for _, r := range a.requests {
		for _, read := range r.readings {
			a.ledger.count(groups, read)
		}
	}
	for key, hadMember := range a.ledger.lists {
		if !hadMember {
			g := &group{whole: true}
			for _, r := range a.requests {
				for _, list := range r.listings {
					g.uncovered = g.uncovered || list.coverage.uncovered && key == listKey{list.kind, list.selection()}
				}
			}
			groups[groupKey{key.kind, role{isListed, key.selection}}] = g
		}
	}
	return groups
}

// States returns the state of each kind that was read, and is not accepted.
// Kinds of one name in different API groups share an entry, which is Woken only if each is.
func (a *Auditor) States() map[string]State {
	a.mu.Lock()
	defer a.mu.Unlock()
	return statesOf(a.currentGroups())
}

func statesOf(groups map[groupKey]*group) map[string]State {
	kinds, names := map[schema.GroupKind]State{}, map[string]State{}
	for key, g := range groups {
		keepFirst(kinds, key.kind.GroupKind(), g.states.state(), kindOrder)
	}
	for kind, state := range kinds {
		keepFirst(names, kind.Kind, state, []State{Lost, Silent, NotExercised, Woken})
	}
	return names
}

// keepFirst stores a state, unless the key has one that comes before it in order.
func keepFirst[K comparable](states map[K]State, key K, state State, order []State) {
	if known, ok := states[key]; !ok || slices.Index(order, state) < slices.Index(order, known) {
		states[key] = state
	}
}
