package cacheplan

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// childRoster names the objects of one kind that belong in an owner index,
// whether the cache holds them or not. An object that loses the label leaves the
// cache as a deleted one does, so it stays here until the API server says that it is gone.
type childRoster struct {
	places []rosterPlace

	mu sync.Mutex
	// clock counts the changes.
	clock   uint64
	entries map[types.NamespacedName]rosterEntry
	byOwner map[rosterOwner]map[types.NamespacedName]bool
}

// rosterPlace is a link of a chain at which the kind is the child.
type rosterPlace struct {
	chain owns.Chain
	level int
	index string
}

// rosterOwner is a key in an owner index.
type rosterOwner struct {
	index, key string
}

type rosterEntry struct {
	owners []rosterOwner
	seen   uint64
}

func newChildRoster(chains []owns.Chain, kind *object.Kind) *childRoster {
	r := &childRoster{entries: map[types.NamespacedName]rosterEntry{}, byOwner: map[rosterOwner]map[types.NamespacedName]bool{}}
	for _, chain := range chains {
		for level := range chain {
			if chain[level].Child == kind {
				r.places = append(r.places, rosterPlace{chain, level, chain.IndexName()})
			}
		}
	}
	return r
}

// add enters an object that is known to be ours, under the owners that it names now.
func (r *childRoster) add(obj client.Object) {
	r.enter(obj, true)
}

// refresh is add for any object. One that only an object between could make ours,
// such as a Pod of some ReplicaSet, must be on the roster already.
func (r *childRoster) refresh(obj client.Object) {
	r.enter(obj, false)
}

func (r *childRoster) enter(obj client.Object, ours bool) {
	var owners []rosterOwner
	for _, place := range r.places {
		for _, owner := range place.chain[place.level].AppendOwners(nil, obj) {
			owners, ours = append(owners, rosterOwner{place.index, place.chain.IndexKey(place.level, owner.Key)}), ours || place.level == 0
		}
	}
	key := client.ObjectKeyFromObject(obj)
	r.mu.Lock()
	defer r.mu.Unlock()
	_, known := r.entries[key]
	if r.remove(key); len(owners) == 0 || !ours && !known {
		return
	}
	r.clock++
	r.entries[key] = rosterEntry{owners, r.clock}
	for _, owner := range owners {
		if r.byOwner[owner] == nil {
			r.byOwner[owner] = map[types.NamespacedName]bool{}
		}
		r.byOwner[owner][key] = true
	}
}

// remove needs the mutex to be held.
func (r *childRoster) remove(key types.NamespacedName) {
	for _, owner := range r.entries[key].owners {
		if delete(r.byOwner[owner], key); len(r.byOwner[owner]) == 0 {
			delete(r.byOwner, owner)
		}
	}
	delete(r.entries, key)
}

func (r *childRoster) now() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.clock
}

// removeUnseenSince removes the objects that a read did not find, unless the cache has seen them since it began.
func (r *childRoster) removeUnseenSince(start uint64, keys []types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		if r.entries[key].seen <= start {
			r.remove(key)
		}
	}
}

func (r *childRoster) has(key types.NamespacedName) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, known := r.entries[key]
	return known
}

// childrenOf returns one owner's objects in a namespace, or in all.
func (r *childRoster) childrenOf(owner rosterOwner, namespace string) (keys []types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.byOwner[owner] {
		if namespace == "" || key.Namespace == namespace {
			keys = append(keys, key)
		}
	}
	return keys
}

func (r *childRoster) all() (keys []types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.entries {
		keys = append(keys, key)
	}
	return keys
}
