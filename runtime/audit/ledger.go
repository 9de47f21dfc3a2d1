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
	// failures says why a kind is not being watched.
	failures map[string]error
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
	states map[State]tally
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

func newLedger() ledger {
	return ledger{
		groups: map[groupKey]*group{}, lists: map[listKey]bool{}, accepted: map[string]bool{}, failures: map[string]error{},
		stamps: pathSet{}, loops: pathSet{}, logged: map[string]bool{}, childNames: map[kindPath]bool{},
	}
}

func (l *ledger) listed(list *listing, hasMember bool) {
	key := listKey{list.kind, list.selection()}
	l.lists[key] = l.lists[key] || hasMember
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
		groups[key] = &group{states: map[State]tally{}, dropped: map[string][]string{}}
	}
	g := groups[key]
	t := g.states[read.state]
	if t.count++; t.count == 1 || object.CompareKeys(read.object.id.key, t.example) < 0 {
		t.example = read.object.id.key
	}
	if read.probed {
		t.probed++
	}
	g.states[read.state] = t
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

func (g *group) state() State {
	if at := slices.IndexFunc(kindOrder, func(state State) bool { return g.states[state].count > 0 }); at >= 0 {
		return kindOrder[at]
	}
	return NotExercised
}

// currentGroups returns the groups of all readings, past and present. A List that never had a member is an empty group.
func (a *Auditor) currentGroups() map[groupKey]*group {
	groups := map[groupKey]*group{}
	for key, g := range a.ledger.groups {
		copied := *g
		copied.states, copied.dropped = maps.Clone(g.states), maps.Clone(g.dropped)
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
func (a *Auditor) States() map[string]State {
	a.mu.Lock()
	defer a.mu.Unlock()
	return statesOf(a.currentGroups())
}

func statesOf(groups map[groupKey]*group) map[string]State {
	states := map[string]State{}
	for key, g := range groups {
		if known, ok := states[key.kind.Kind]; !ok || slices.Index(kindOrder, g.state()) < slices.Index(kindOrder, known) {
			states[key.kind.Kind] = g.state()
		}
	}
	return states
}
