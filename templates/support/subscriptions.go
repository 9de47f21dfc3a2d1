package support

//support:needs recentset

import (
	"maps"
	"slices"
	"sync"

	k8slabels "k8s.io/apimachinery/pkg/labels"
	k8sselection "k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxTopicsPerRequest bounds one request's subscriptions to one kind. Past it, every object of the kind wakes the request.
const maxTopicsPerRequest = 10000

// subscriptionTable holds which requests have read which objects of one kind.
type subscriptionTable struct {
	namespaced bool

	mu       sync.RWMutex
	topics   map[topicKey]*readTopic
	requests map[types.NamespacedName]*subscribedRequest
	// lists holds each List's topic where an object that it may match will look.
	lists map[listShelf]map[*readTopic]bool
	// deleted holds the subjects that are gone. A child's event may yet have one reconciled.
	deleted recentSet[types.NamespacedName]
}

// topicKey is the object of a Get, or without a name the namespace and selector of a List.
// An empty namespace stands for any.
type topicKey struct {
	namespace, name, selector string
}

// readTopic is something that was read.
type readTopic struct {
	key topicKey
	// selector and shelves are nil for a Get.
	selector k8slabels.Selector
	shelves  []listShelf
	// subscribers holds the round in which each request last read it.
	subscribers map[*subscribedRequest]int
}

type subscribedRequest struct {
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

func newSubscriptionTable(namespaced bool) *subscriptionTable {
	return &subscriptionTable{
		namespaced: namespaced,
		topics:     map[topicKey]*readTopic{},
		requests:   map[types.NamespacedName]*subscribedRequest{},
		lists:      map[listShelf]map[*readTopic]bool{},
	}
}

func (t *subscriptionTable) begin(key types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests[key] == nil {
		t.requests[key] = &subscribedRequest{key: key}
	}
	t.requests[key].round++
	t.requests[key].running = true
}

func (t *subscriptionTable) willGet(request, key types.NamespacedName) {
	if key.Name != "" {
		t.subscribe(request, topicKey{namespace: key.Namespace, name: key.Name})
	}
}

func (t *subscriptionTable) willList(request types.NamespacedName, options *client.ListOptions) {
	about := topicKey{namespace: options.Namespace}
	if options.LabelSelector != nil {
		about.selector = options.LabelSelector.String()
	}
	t.subscribe(request, about)
}

func (t *subscriptionTable) subscribe(key types.NamespacedName, about topicKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	request := t.requests[key]
	if request == nil || !request.running {
		return // The context has outlived its reconcile.
	}
	if !t.namespaced {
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
func (t *subscriptionTable) finish(key types.NamespacedName, succeeded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if request := t.requests[key]; request != nil {
		request.running = false
		gone := t.deleted.has(key)
		t.unsubscribe(request, func(round int) bool { return gone || succeeded && round != request.round })
	}
}

// noteSubject ends the subscriptions of a deleted subject, even if no reconcile follows or that one reads again.
func (t *subscriptionTable) noteSubject(key types.NamespacedName, exists bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if exists {
		t.deleted.remove(key)
		return
	}
	t.deleted.add(key)
	if request := t.requests[key]; request != nil && !request.running {
		t.unsubscribe(request, func(int) bool { return true })
	}
}

// unsubscribe drops the topics of a request that is not running, by the round in which it last read them.
func (t *subscriptionTable) unsubscribe(request *subscribedRequest, isOver func(round int) bool) {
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

func (t *subscriptionTable) addTopic(about topicKey) *readTopic {
	topic := &readTopic{key: about, subscribers: map[*subscribedRequest]int{}}
	t.topics[about] = topic
	if about.name != "" {
		return topic
	}
	// The text is what the API server would get. The caller's selector may be a map that it goes on to change.
	var err error
	if topic.selector, err = k8slabels.Parse(about.selector); err != nil {
		topic.selector = k8slabels.Everything()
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

func (t *subscriptionTable) removeTopic(topic *readTopic) {
	delete(t.topics, topic.key)
	for _, shelf := range topic.shelves {
		if delete(t.lists[shelf], topic); len(t.lists[shelf]) == 0 {
			delete(t.lists, shelf)
		}
	}
}

// shelvesFor returns where to put a List: under the label that it requires and that
// the fewest others stand under. Many Lists share one label and differ in another.
func (t *subscriptionTable) shelvesFor(namespace string, selector k8slabels.Selector) []listShelf {
	best, fewest := []listShelf{{namespace: namespace}}, -1
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		var shelves []listShelf
		switch requirement.Operator() {
		case k8sselection.Equals, k8sselection.DoubleEquals, k8sselection.In:
			for value := range requirement.Values() {
				shelves = append(shelves, listShelf{namespace: namespace, label: requirement.Key(), value: value})
			}
		case k8sselection.Exists, k8sselection.GreaterThan, k8sselection.LessThan:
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
func (t *subscriptionTable) appendSubscribers(keys []types.NamespacedName, obj client.Object) []types.NamespacedName {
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
	}
	t.eachListOf(obj, add)
	return keys
}

// eachListOf visits the topic of each List that holds obj. The caller holds the mutex.
func (t *subscriptionTable) eachListOf(obj client.Object, visit func(*readTopic)) {
	if len(t.lists) == 0 {
		return
	}
	labels := k8slabels.Set(obj.GetLabels())
	search := func(shelf listShelf) {
		for topic := range t.lists[shelf] {
			if topic.selector.Matches(labels) {
				visit(topic)
			}
		}
	}
	for _, namespace := range slices.Compact([]string{"", obj.GetNamespace()}) {
		search(listShelf{namespace: namespace})
		for label, value := range labels {
			search(listShelf{namespace: namespace, label: label, value: value})
			search(listShelf{namespace: namespace, label: label, anyValue: true})
		}
	}
}

// movesBetweenLists reports whether an update takes an object into or out of a List that was read.
func (t *subscriptionTable) movesBetweenLists(before, after client.Object) (moves bool) {
	if maps.Equal(before.GetLabels(), after.GetLabels()) {
		return false
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, pair := range [][2]client.Object{{before, after}, {after, before}} {
		t.eachListOf(pair[0], func(topic *readTopic) { moves = moves || !topic.selector.Matches(k8slabels.Set(pair[1].GetLabels())) })
	}
	return moves
}
