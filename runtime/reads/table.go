package reads

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// maxTopicsPerRequest bounds one request's subscriptions to one kind. Past it, every object of the kind wakes the request.
const maxTopicsPerRequest = 10000

// table holds which requests have read which objects of one kind.
type table struct {
	target relation.Target

	mu       sync.RWMutex
	topics   map[topicKey]*readTopic
	requests map[types.NamespacedName]*subscriber
	// lists holds each List's topic where an object that it may match will look.
	lists map[listShelf]map[*readTopic]bool
	// indexes holds each index that a List has gone by.
	indexes map[string]client.IndexerFunc
}

// topicKey is the object of a Get, or a key of an index, or else the selector of a List.
// An empty namespace stands for any.
type topicKey struct {
	namespace, name, index, key, selector string
}

// readTopic is something that was read.
type readTopic struct {
	key topicKey
	// selector and shelves are nil for a Get, and for a key of an index.
	selector labels.Selector
	shelves  []listShelf
	// subscribers holds the round in which each request last read it.
	subscribers map[*subscriber]int
}

type subscriber struct {
	key types.NamespacedName
	// round counts its reconciles.
	round   int
	running bool
	topics  []*readTopic
}

// listShelf is a namespace, or "" for all, and a label that an object must have.
// Without a label, every object may match.
type listShelf struct {
	namespace, label, value string
	anyValue                bool
}

func newTable(target relation.Target) *table {
	return &table{
		target:   target,
		topics:   map[topicKey]*readTopic{},
		requests: map[types.NamespacedName]*subscriber{},
		indexes:  map[string]client.IndexerFunc{},
		lists:    map[listShelf]map[*readTopic]bool{},
	}
}

func (t *table) begin(key types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests[key] == nil {
		t.requests[key] = &subscriber{key: key}
	}
	t.requests[key].round++
	t.requests[key].running = true
}

func (t *table) willGet(request, key types.NamespacedName) {
	if key.Name != "" {
		t.subscribe(request, topicKey{namespace: key.Namespace, name: key.Name})
	}
}

func (t *table) willList(request types.NamespacedName, opts []client.ListOption) {
	options := (&client.ListOptions{}).ApplyOptions(opts)
	about := topicKey{namespace: options.Namespace}
	for _, opt := range opts {
		// The index function must work on the objects that the watch has.
		if lookup, ok := opt.(index.Lookup); ok && !lookup.Partial && (lookup.InMetadata || reflect.TypeOf(lookup.Kind.Object) == reflect.TypeOf(t.target.Watched().Object)) {
			t.mu.Lock()
			about.index, about.key, t.indexes[lookup.Name] = lookup.Name, lookup.Key, lookup.Keys
			t.mu.Unlock()
		}
	}
	if options.LabelSelector != nil { // A change of labels can move an object into this List, so they decide.
		about = topicKey{namespace: options.Namespace, selector: options.LabelSelector.String()}
	}
	t.subscribe(request, about)
}

func (t *table) subscribe(key types.NamespacedName, about topicKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	request := t.requests[key]
	if request == nil || !request.running {
		return // Its reconcile has just ended.
	}
	if !t.target.Namespaced {
		about.namespace = ""
	}
	topic := t.topics[about]
	if len(request.topics) >= maxTopicsPerRequest && (topic == nil || topic.subscribers[request] == 0) {
		about, topic = topicKey{}, t.topics[topicKey{}]
	}
	if topic == nil {
		topic = t.addTopic(about)
	}
	if topic.subscribers[request] == 0 {
		request.topics = append(request.topics, topic)
	}
	topic.subscribers[request] = request.round
}

// finish drops what a reconcile that succeeded did not read. One that failed may have stopped early.
func (t *table) finish(key types.NamespacedName, succeeded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if request := t.requests[key]; request != nil {
		request.running = false
		t.unsubscribe(request, func(round int) bool { return succeeded && round != request.round })
	}
}

// forget ends the subscriptions of a subject that is gone. It asks under the
// lock, so that it cannot end those of a successor that has been reconciled since.
func (t *table) forget(key types.NamespacedName, isGone func() bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if request := t.requests[key]; request != nil && !request.running && isGone() {
		t.unsubscribe(request, func(int) bool { return true })
	}
}

// Len implements relation.Subscriptions.
func (t *table) Len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.requests) + len(t.topics) + len(t.lists)
}

// unsubscribe drops the topics of a request that is not running, by the round in which it last read them.
func (t *table) unsubscribe(request *subscriber, isOver func(round int) bool) {
	request.topics = slices.DeleteFunc(request.topics, func(topic *readTopic) bool {
		if !isOver(topic.subscribers[request]) {
			return false
		}
		if delete(topic.subscribers, request); len(topic.subscribers) == 0 {
			t.removeTopic(topic)
		}
		return true
	})
	if len(request.topics) == 0 {
		delete(t.requests, request.key)
	}
}

func (t *table) addTopic(about topicKey) *readTopic {
	topic := &readTopic{key: about, subscribers: map[*subscriber]int{}}
	t.topics[about] = topic
	if about.name != "" || about.index != "" {
		return topic
	}
	// The text is what the API server would get. The caller's selector may be a map that it goes on to change.
	var err error
	if topic.selector, err = labels.Parse(about.selector); err != nil {
		topic.selector = labels.Everything()
	}
	topic.shelves = t.shelvesFor(about.namespace, topic.selector)
	for _, shelf := range topic.shelves {
		if t.lists[shelf] == nil {
			t.lists[shelf] = map[*readTopic]bool{}
		}
		t.lists[shelf][topic] = true
	}
	return topic
}

func (t *table) removeTopic(topic *readTopic) {
	delete(t.topics, topic.key)
	for _, shelf := range topic.shelves {
		if delete(t.lists[shelf], topic); len(t.lists[shelf]) == 0 {
			delete(t.lists, shelf)
		}
	}
}

// shelvesFor returns where to put a List: under the label that it requires and that
// the fewest others stand under. Many Lists share one label and differ in another.
func (t *table) shelvesFor(namespace string, selector labels.Selector) []listShelf {
	best, fewest := []listShelf{{namespace: namespace}}, -1
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		var shelves []listShelf
		switch requirement.Operator() {
		case selection.Equals, selection.DoubleEquals, selection.In:
			for value := range requirement.Values() {
				shelves = append(shelves, listShelf{namespace: namespace, label: requirement.Key(), value: value})
			}
		case selection.Exists, selection.GreaterThan, selection.LessThan:
			shelves = []listShelf{{namespace: namespace, label: requirement.Key(), anyValue: true}}
		default:
			continue
		}
		others := 0
		for _, shelf := range shelves {
			others += len(t.lists[shelf])
		}
		if fewest < 0 || others < fewest {
			best, fewest = shelves, others
		}
	}
	return best
}

// appendSubscribers appends the requests that have read obj, or a list that holds it.
func (t *table) appendSubscribers(keys []types.NamespacedName, obj client.Object) []types.NamespacedName {
	t.mu.RLock()
	defer t.mu.RUnlock()
	add := func(topic *readTopic) {
		for request := range topic.subscribers {
			keys = append(keys, request.key)
		}
	}
	// A Get has no namespace if the client fills it in, as a namespaced client does.
	for _, namespace := range slices.Compact([]string{"", obj.GetNamespace()}) {
		if topic := t.topics[topicKey{namespace: namespace, name: obj.GetName()}]; topic != nil {
			add(topic)
		}
		for name, keysOf := range t.indexes {
			for _, key := range keysOf(obj) {
				if topic := t.topics[topicKey{namespace: namespace, index: name, key: key}]; topic != nil {
					add(topic)
				}
			}
		}
	}
	t.eachListOf(obj, add)
	return keys
}

// eachListOf visits the topic of each List that holds obj. The caller holds the mutex.
func (t *table) eachListOf(obj client.Object, visit func(*readTopic)) {
	if len(t.lists) == 0 {
		return
	}
	set := labels.Set(obj.GetLabels())
	search := func(shelf listShelf) {
		for topic := range t.lists[shelf] {
			if topic.selector.Matches(set) {
				visit(topic)
			}
		}
	}
	for _, namespace := range slices.Compact([]string{"", obj.GetNamespace()}) {
		search(listShelf{namespace: namespace})
		for label, value := range set {
			search(listShelf{namespace: namespace, label: label, value: value})
			search(listShelf{namespace: namespace, label: label, anyValue: true})
		}
	}
}

// movesBetweenLists reports whether an update takes an object into or out of a List that was read.
func (t *table) movesBetweenLists(before, after client.Object) (moves bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, keysOf := range t.indexes {
		moves = moves || !slices.Equal(keysOf(before), keysOf(after))
	}
	if moves || maps.Equal(before.GetLabels(), after.GetLabels()) {
		return moves
	}
	for _, pair := range [][2]client.Object{{before, after}, {after, before}} {
		t.eachListOf(pair[0], func(topic *readTopic) { moves = moves || !topic.selector.Matches(labels.Set(pair[1].GetLabels())) })
	}
	return moves
}
