package reads

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

var theRequest = types.NamespacedName{Namespace: "ns", Name: "reader"}

func readObject(namespace, name string, set map[string]string) client.Object {
	return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: set}}
}

// reconcileGetting is one reconcile of theRequest that gets some objects in its namespace.
func reconcileGetting(table *table, succeeded bool, names ...string) {
	table.begin(theRequest)
	for _, name := range names {
		table.willGet(theRequest, types.NamespacedName{Namespace: "ns", Name: name})
	}
	table.finish(theRequest, succeeded)
}

// wantSubscribed checks which of the objects a, b and c wake a request.
func wantSubscribed(t *testing.T, table *table, when, want string) {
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
	table := newTable(relation.Target{Kind: &object.Kind{Namespaced: true}})
	reconcileGetting(table, true, "a")
	reconcileGetting(table, false, "b")
	wantSubscribed(t, table, "after a failure", "ab")

	table.begin(theRequest)
	table.willGet(theRequest, types.NamespacedName{Namespace: "ns", Name: "c"})
	wantSubscribed(t, table, "during a reconcile", "abc")
	table.finish(theRequest, true)
	table.willGet(theRequest, types.NamespacedName{Namespace: "ns", Name: "a"})
	wantSubscribed(t, table, "after a success, and a read that came too late", "c")

	reconcileGetting(table, true)
	wantSubscribed(t, table, "after reading nothing", "")
}

func TestOnlyASubjectThatIsGoneIsForgotten(t *testing.T) {
	table := newTable(relation.Target{Kind: &object.Kind{Namespaced: true}})
	gone, back := func() bool { return true }, func() bool { return false }
	reconcileGetting(table, true, "a")
	table.forget(theRequest, back)
	wantSubscribed(t, table, "after a late event of its deletion", "a")

	table.begin(theRequest)
	table.forget(theRequest, gone)
	table.willGet(theRequest, types.NamespacedName{Namespace: "ns", Name: "c"})
	table.finish(theRequest, true)
	wantSubscribed(t, table, "after a deletion during a reconcile", "c")
	table.forget(theRequest, gone)
	wantSubscribed(t, table, "once it is gone", "")
}

func TestPastTheLimitEveryObjectWakesTheRequest(t *testing.T) {
	table, names := newTable(relation.Target{Kind: &object.Kind{Namespaced: true}}), make([]string, maxTopicsPerRequest+5)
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
		table := newTable(relation.Target{Kind: &object.Kind{Namespaced: c.namespaced}})
		table.begin(theRequest)
		table.willGet(theRequest, types.NamespacedName{Namespace: c.asked, Name: "a"})
		if wakes := len(table.appendSubscribers(nil, readObject(c.stored, "a", nil))) > 0; wakes != c.wakes {
			t.Errorf("%+v: got %t", c, wakes)
		}
	}
}

func TestAListKeepsTheSelectorThatItHad(t *testing.T) {
	table, set := newTable(relation.Target{Kind: &object.Kind{Namespaced: true}}), labels.ValidatedSetSelector{"app": "shop"}
	table.begin(theRequest)
	table.willList(theRequest, []client.ListOption{&client.ListOptions{LabelSelector: set}})
	set["app"] = "blog"
	if len(table.appendSubscribers(nil, readObject("ns", "a", map[string]string{"app": "shop"}))) != 1 {
		t.Error("a change to the caller's map changed the subscription")
	}
}

func TestListsWakeAsTheirSelectorsMatch(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 0))
	pick := func(values ...string) string { return values[dice.IntN(len(values))] }
	table, lists := newTable(relation.Target{Kind: &object.Kind{Namespaced: true}}), map[types.NamespacedName]*client.ListOptions{}
	holds := func(options *client.ListOptions, obj client.Object) bool {
		return (options.Namespace == "" || options.Namespace == obj.GetNamespace()) && options.LabelSelector.Matches(labels.Set(obj.GetLabels()))
	}
	for range 2000 {
		text := ""
		for range dice.IntN(3) {
			text += "," + pick("!a", "a", "b", "c") + pick("", "=1", "==2", "!=1", " in (1,2)", " notin (2)", ">1", "<2", "=")
		}
		selector, err := labels.Parse(text[min(1, len(text)):])
		if err != nil {
			continue // A negated label takes no operator.
		}
		request := types.NamespacedName{Name: fmt.Sprint(dice.IntN(4))}
		lists[request] = &client.ListOptions{Namespace: pick("", "x", "y"), LabelSelector: selector}
		table.begin(request)
		table.willList(request, []client.ListOption{lists[request]})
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
		table.forget(request, func() bool { return true })
	}
	wantSubscribed(t, table, "at the end", "")
}
