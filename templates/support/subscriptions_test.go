package support

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var subscriber = types.NamespacedName{Namespace: "ns", Name: "reader"}

func readObject(namespace, name string, labels map[string]string) client.Object {
	return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels}}
}

// reconcileGetting is one reconcile of subscriber that gets some objects in its namespace.
func reconcileGetting(table *subscriptionTable, succeeded bool, names ...string) {
	table.begin(subscriber)
	for _, name := range names {
		table.willGet(subscriber, types.NamespacedName{Namespace: "ns", Name: name})
	}
	table.finish(subscriber, succeeded)
}

// wantSubscribed checks which of the objects a, b and c wake a request.
func wantSubscribed(t *testing.T, table *subscriptionTable, when, want string) {
	t.Helper()
	got := ""
	for _, name := range []string{"a", "b", "c"} {
		if len(table.appendSubscribers(nil, readObject("ns", name, nil))) > 0 {
			got += name
		}
	}
	if got != want {
		t.Errorf("%s: subscribed to %q, want %q", when, got, want)
	}
	if held := len(table.requests) + len(table.topics) + len(table.lists); want == "" && held > 0 {
		t.Errorf("%s: the table still holds %d entries", when, held)
	}
}

func TestSuccessReplacesSubscriptionsAndFailureAdds(t *testing.T) {
	table := newSubscriptionTable(true)
	reconcileGetting(table, true, "a")
	reconcileGetting(table, false, "b")
	wantSubscribed(t, table, "after a failure", "ab")

	table.begin(subscriber)
	table.willGet(subscriber, types.NamespacedName{Namespace: "ns", Name: "c"})
	wantSubscribed(t, table, "during a reconcile", "abc")
	table.finish(subscriber, true)
	table.willGet(subscriber, types.NamespacedName{Namespace: "ns", Name: "a"})
	wantSubscribed(t, table, "after a success, and a read that came too late", "c")

	reconcileGetting(table, true)
	wantSubscribed(t, table, "after reading nothing", "")
}

func TestADeletedSubjectKeepsNoSubscription(t *testing.T) {
	table := newSubscriptionTable(true)
	reconcileGetting(table, true, "a")
	table.noteSubject(subscriber, false)
	wantSubscribed(t, table, "with no reconcile after the deletion", "")
	for _, succeeded := range []bool{true, false} {
		reconcileGetting(table, succeeded, "a")
		wantSubscribed(t, table, "after a reconcile that read again", "")
	}

	table.noteSubject(subscriber, true)
	reconcileGetting(table, true, "b")
	wantSubscribed(t, table, "once it is created again", "b")

	table.begin(subscriber)
	table.noteSubject(subscriber, false)
	table.willGet(subscriber, types.NamespacedName{Namespace: "ns", Name: "c"})
	table.finish(subscriber, true)
	wantSubscribed(t, table, "after a deletion during a reconcile", "")

	for i := range 5 * maxRecentValues {
		table.noteSubject(types.NamespacedName{Name: fmt.Sprint(i)}, false)
	}
	if held := len(table.deleted.newer) + len(table.deleted.older); held > 2*maxRecentValues {
		t.Errorf("the table remembers %d deletions", held)
	}
}

func TestPastTheLimitEveryObjectWakesTheRequest(t *testing.T) {
	table, names := newSubscriptionTable(true), make([]string, maxTopicsPerRequest+5)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	reconcileGetting(table, true, names[:maxTopicsPerRequest]...)
	reconcileGetting(table, true, append(names[:maxTopicsPerRequest-1:maxTopicsPerRequest-1], names[0])...)
	if len(table.lists) > 0 {
		t.Error("reading the same objects again passed the limit")
	}
	reconcileGetting(table, true, names...)
	wantSubscribed(t, table, "past the limit", "abc")
	if len(table.topics) != maxTopicsPerRequest+1 {
		t.Errorf("the table holds %d topics", len(table.topics))
	}
	reconcileGetting(table, true, "a")
	reconcileGetting(table, true, "a")
	wantSubscribed(t, table, "below the limit again", "a")
}

func TestTheNamespaceOfAGet(t *testing.T) {
	for _, c := range []struct {
		namespaced    bool
		asked, stored string
		wakes         bool
	}{
		{true, "ns", "other", false},
		{true, "", "filled-in-by-the-client", true},
		{false, "ignored", "", true},
	} {
		table := newSubscriptionTable(c.namespaced)
		table.begin(subscriber)
		table.willGet(subscriber, types.NamespacedName{Namespace: c.asked, Name: "a"})
		if wakes := len(table.appendSubscribers(nil, readObject(c.stored, "a", nil))) > 0; wakes != c.wakes {
			t.Errorf("%+v: got %t", c, wakes)
		}
	}
}

func TestAListKeepsTheSelectorThatItHad(t *testing.T) {
	table, labels := newSubscriptionTable(true), k8slabels.ValidatedSetSelector{"app": "shop"}
	table.begin(subscriber)
	table.willList(subscriber, &client.ListOptions{LabelSelector: labels})
	labels["app"] = "blog"
	if len(table.appendSubscribers(nil, readObject("ns", "a", map[string]string{"app": "shop"}))) != 1 {
		t.Error("a change to the caller's map changed the subscription")
	}
}

func TestListsWakeAsTheirSelectorsMatch(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 0))
	pick := func(values ...string) string { return values[dice.IntN(len(values))] }
	table, lists := newSubscriptionTable(true), map[types.NamespacedName]*client.ListOptions{}
	holds := func(options *client.ListOptions, obj client.Object) bool {
		return (options.Namespace == "" || options.Namespace == obj.GetNamespace()) && options.LabelSelector.Matches(k8slabels.Set(obj.GetLabels()))
	}
	for range 2000 {
		text := ""
		for range dice.IntN(3) {
			text += "," + pick("!a", "a", "b", "c") + pick("", "=1", "==2", "!=1", " in (1,2)", " notin (2)", ">1", "<2", "=")
		}
		selector, err := k8slabels.Parse(text[min(1, len(text)):])
		if err != nil {
			continue // A negated label takes no operator.
		}
		request := types.NamespacedName{Name: fmt.Sprint(dice.IntN(4))}
		lists[request] = &client.ListOptions{Namespace: pick("", "x", "y"), LabelSelector: selector}
		table.begin(request)
		table.willList(request, lists[request])
		table.finish(request, true)

		var states [2]client.Object
		for i := range states {
			states[i] = readObject("x", "o", map[string]string{pick("a", "b"): pick("", "1", "2"), pick("b", "c"): pick("", "1", "2")})
		}
		woken, moves := table.appendSubscribers(nil, states[0]), false
		for request, options := range lists {
			if moves = moves || holds(options, states[0]) != holds(options, states[1]); slices.Contains(woken, request) != holds(options, states[0]) {
				t.Fatalf("%q in %q and the labels %v: woken is %v", options.LabelSelector, options.Namespace, states[0].GetLabels(), woken)
			}
		}
		if table.movesBetweenLists(states[0], states[1]) != moves {
			t.Fatalf("from %v to %v: want moves to be %t", states[0].GetLabels(), states[1].GetLabels(), moves)
		}
	}
	for request := range lists {
		table.noteSubject(request, false)
	}
	wantSubscribed(t, table, "at the end", "")
}
