package events_test

import (
	"math/rand/v2"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

// state is what the decision table can tell about a Task, one bit a fact.
type state uint

const (
	foreign state = 1 << iota
	paused
	done
	newImage
	labelled
	noisy
	finalized
	owned
	recreated
	terminating
	hurried // The deletion timestamp is earlier.
	stateCount
)

func (s state) is(fact state) bool { return s&fact != 0 }

func (s state) task(resourceVersion string) *events.Task {
	task := &events.Task{ObjectMeta: metav1.ObjectMeta{UID: "1", ResourceVersion: resourceVersion}}
	task.Spec.Class, task.Spec.Paused = "mine", s.is(paused)
	for fact, apply := range map[state]func(){
		foreign:   func() { task.Spec.Class = "theirs" },
		done:      func() { task.Status.Phase = "Done" },
		newImage:  func() { task.Spec.Image = "new" },
		labelled:  func() { task.Labels = map[string]string{"a": "b"} },
		noisy:     func() { task.Status.Message = "noise" },
		finalized: func() { task.Finalizers = []string{"a"} },
		owned:     func() { task.OwnerReferences = []metav1.OwnerReference{{UID: "owner"}} },
		recreated: func() { task.UID = "2" },
		terminating: func() {
			task.DeletionTimestamp = &metav1.Time{Time: time.Unix(1e9-int64(s&hurried), 0)}
		},
	} {
		if s.is(fact) {
			apply()
		}
	}
	return task
}

// situation is one event under one marker's arguments.
type situation struct {
	arguments
	kind          watches.EventKind
	before, after state
}

func (s situation) changed(facts state) bool { return (s.before ^ s.after).is(facts) }

func (s situation) isForeign() bool {
	return s.has("only") && s.before.is(foreign) && s.after.is(foreign)
}

func (s situation) isDeletion() bool {
	return s.kind == watches.EventDelete || s.changed(recreated|terminating) ||
		s.after.is(terminating) && (s.kind != watches.EventUpdate || s.changed(finalized|hurried))
}

func (s situation) watchedChanged() bool {
	if s.has("fields") {
		return s.changed(newImage)
	}
	return !s.has("becomes") && s.changed(newImage|labelled|foreign|paused)
}

type verdict struct {
	applies, passes bool
	reason          watches.Reason
}

// table states each row of the decision table by itself, whatever the rows above it say.
func (s situation) table() [9]verdict {
	deletion := verdict{s.isDeletion(), true, watches.ReasonDeletion}
	if s.kind == watches.EventDelete && s.has("dropDeletes") {
		deletion = verdict{true, false, watches.ReasonDeleteDropped}
	}
	seen := verdict{s.kind != watches.EventUpdate && s.kind != watches.EventDelete, true, watches.ReasonSeen}
	if s.has("becomes") && !s.has("fields") && !s.after.is(done) {
		seen.passes, seen.reason = false, watches.ReasonNotBecome
	}
	change := verdict{true, true, watches.ReasonChanged}
	if !s.watchedChanged() {
		change = verdict{s.has("becomes") && s.changed(done) && s.after.is(done), true, watches.ReasonBecame}
	}
	return [9]verdict{
		{s.isForeign(), false, watches.ReasonNotSelected},
		deletion,
		{s.has("only") && s.changed(foreign) || s.has("when") && s.changed(paused), true, watches.ReasonFilterFlipped},
		{s.has(string(s.kind)) || s.kind == watches.EventResync && s.has("update"), false, watches.ReasonSkipped},
		{s.has("when") && s.after.is(paused) && !s.after.is(terminating), false, watches.ReasonPaused},
		seen,
		{s.changed(finalized) && !s.has("finalizers") || s.changed(owned) && !s.has("ownerReferences"), true, watches.ReasonLifecycleChanged},
		change,
		{true, false, watches.ReasonUnchanged},
	}
}

// eachSituation puts seeded events to every mix, and hands over the decision
// once the typed, untyped and observed forms have agreed on it.
func eachSituation(t *testing.T, check func(situation, watches.Decision[*events.Task])) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, mix := range mixes {
		var decision watches.Decision[*events.Task]
		observed := mix.predicate.Observe(func(d watches.Decision[*events.Task]) { decision = d })
		for range 1000 {
			s := situation{arguments: mix.arguments, kind: allKinds[random.IntN(len(allKinds))], after: state(random.UintN(uint(stateCount)))}
			s.before = s.after
			oldVersion := "2"
			if random.IntN(2) == 0 {
				s.kind = watches.EventUpdate
			}
			if s.kind == watches.EventUpdate {
				oldVersion = "1"
			}
			if s.kind == watches.EventUpdate || s.kind == watches.EventResync {
				s.before ^= state(random.Uint32()&random.Uint32()&random.Uint32()) % stateCount
			}
			before, after := s.before.task(oldVersion), s.after.task("2")

			typed, untyped := ask(mix.predicate.Typed(), s.kind, before, after), askUntyped(mix.predicate, s.kind, before, after)
			if ask(observed.Typed(), s.kind, before, after) != typed || untyped != typed || decision.Passed != typed || decision.Event != s.kind {
				t.Fatalf("%+v: typed %t, untyped %t, observed %+v", s, typed, untyped, decision)
			}
			check(s, decision)
		}
	}
}

func TestEachRuleYieldsToEachEarlierRule(t *testing.T) {
	var met [9][9]bool
	eachSituation(t, func(s situation, got watches.Decision[*events.Task]) {
		table, first := s.table(), 0
		for !table[first].applies {
			first++
		}
		if want := table[first]; got.Passed != want.passes || got.Reason != want.reason {
			t.Fatalf("%+v: got %t, %s; rule %d says %t, %s", s, got.Passed, got.Reason, first+1, want.passes, want.reason)
		}
		for later, rule := range table {
			met[first][later] = met[first][later] || rule.applies
		}
	})
	for first := range met {
		for later := first; later < len(met); later++ {
			if !met[first][later] {
				t.Errorf("no event set rule %d against rule %d", first+1, later+1)
			}
		}
	}
}

func TestOnlyOnlyAndDropDeletesDropADeletion(t *testing.T) {
	passed := map[arguments]bool{}
	eachSituation(t, func(s situation, got watches.Decision[*events.Task]) {
		if !s.isDeletion() || s.isForeign() || s.kind == watches.EventDelete && s.has("dropDeletes") {
			return
		}
		if !got.Passed {
			t.Fatalf("%+v: a deletion dropped as %s", s, got.Reason)
		}
		passed[s.arguments] = true
	})
	expectEqual(t, "mixes that met a deletion", len(passed), len(mixes))
}
