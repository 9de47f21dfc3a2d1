package support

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
}

// topicKey is the object of a Get, or without a name the namespace and selector of a List.
type topicKey struct {
	namespace, name, selector string
}

// readTopic is something that was read.
type readTopic struct {
	key topicKey
	// selector is nil for a Get.
	selector k8slabels.Selector
	// subscribers holds the round in which each request last read it.
	subscribers map[types.NamespacedName]int
}

type subscribedRequest struct {
	// round counts its reconciles.
	round   int
	running bool
	topics  []*readTopic
}

// listShelf is a namespace, or "" for all, and a label that an object must have.
// The value is "=" and the label's, or empty for any. Without a label, every object may match.
type listShelf struct {
	namespace, label, value string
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
		t.requests[key] = &subscribedRequest{}
	}
	t.requests[key].round++
	t.requests[key].running = true
}

func (t *subscriptionTable) willGet(request, key types.NamespacedName) {
	if key.Name != "" {
		t.subscribe(request, topicKey{namespace: key.Namespace, name: key.Name}, nil)
	}
}

func (t *subscriptionTable) willList(request types.NamespacedName, options *client.ListOptions) {
	selector := options.LabelSelector
	// A selector that matches nothing is spelled like one that matches everything.
	if selector == nil || selector.String() == "" {
		selector = k8slabels.Everything()
	}
	t.subscribe(request, topicKey{namespace: options.Namespace, selector: selector.String()}, selector)
}

func (t *subscriptionTable) subscribe(key types.NamespacedName, about topicKey, selector k8slabels.Selector) {
	t.mu.Lock()
	defer t.mu.Unlock()
	request := t.requests[key]
	if request == nil || !request.running {
		return // The context has outlived its reconcile.
	}
	if !t.namespaced {
		about.namespace = ""
	}
	if len(request.topics) >= maxTopicsPerRequest && !t.isSubscribed(key, about) {
		about, selector = topicKey{}, k8slabels.Everything()
	}
	topic := t.topics[about]
	if topic == nil {
		topic = &readTopic{key: about, selector: selector, subscribers: map[types.NamespacedName]int{}}
		t.topics[about] = topic
		for _, shelf := range topic.shelves() {
			if t.lists[shelf] == nil {
				t.lists[shelf] = map[*readTopic]bool{}
			}
			t.lists[shelf][topic] = true
		}
	}
	if topic.subscribers[key] == 0 {
		request.topics = append(request.topics, topic)
	}
	topic.subscribers[key] = request.round
}

func (t *subscriptionTable) isSubscribed(request types.NamespacedName, about topicKey) bool {
	return t.topics[about] != nil && t.topics[about].subscribers[request] > 0
}

// finish drops what a reconcile that succeeded did not read. One that failed may have stopped early.
func (t *subscriptionTable) finish(key types.NamespacedName, succeeded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	request := t.requests[key]
	if request == nil {
		return
	}
	request.running = false
	request.topics = slices.DeleteFunc(request.topics, func(topic *readTopic) bool {
		if !succeeded || topic.subscribers[key] == request.round {
			return false
		}
		if delete(topic.subscribers, key); len(topic.subscribers) == 0 {
			t.remove(topic)
		}
		return true
	})
	if len(request.topics) == 0 {
		delete(t.requests, key)
	}
}

func (t *subscriptionTable) remove(topic *readTopic) {
	delete(t.topics, topic.key)
	for _, shelf := range topic.shelves() {
		if delete(t.lists[shelf], topic); len(t.lists[shelf]) == 0 {
			delete(t.lists, shelf)
		}
	}
}

// shelves returns where a List's topic stands: under one label that it requires, if there is one.
func (topic *readTopic) shelves() []listShelf {
	if topic.selector == nil {
		return nil
	}
	loosest := listShelf{namespace: topic.key.namespace}
	requirements, _ := topic.selector.Requirements()
	var byValue []listShelf
	for _, requirement := range requirements {
		switch requirement.Operator() {
		case k8sselection.Equals, k8sselection.DoubleEquals, k8sselection.In:
			for value := range requirement.Values() {
				byValue = append(byValue, listShelf{loosest.namespace, requirement.Key(), "=" + value})
			}
			return byValue
		case k8sselection.Exists:
			loosest.label = requirement.Key()
		}
	}
	return []listShelf{loosest}
}

// appendSubscribers appends the requests that have read obj, or a list that holds it.
func (t *subscriptionTable) appendSubscribers(keys []types.NamespacedName, obj client.Object) []types.NamespacedName {
	t.mu.RLock()
	defer t.mu.RUnlock()
	add := func(topic *readTopic) {
		for key := range topic.subscribers {
			keys = append(keys, key)
		}
	}
	if topic := t.topics[topicKey{namespace: obj.GetNamespace(), name: obj.GetName()}]; topic != nil {
		add(topic)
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
			search(listShelf{namespace, label, ""})
			search(listShelf{namespace, label, "=" + value})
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
