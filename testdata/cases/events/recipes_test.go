package events_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/cases/events/watches"
	"example.com/cases/recipes"
	"example.com/cases/recipes/api"
	appwatches "example.com/cases/recipes/api/watches"
	wiredwatches "example.com/cases/recipes/wiring/api/watches"
)

const pausedApp = `{"metadata":{"annotations":{"example.com/paused":""}}}`

func TestRecipesAgainstTheirHandWrittenForms(t *testing.T) {
	const (
		edit  = `{"metadata":{"generation":2},"spec":{"image":"a"}}`
		ready = `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`
		blue  = `{"metadata":{"labels":{"example.com/shard":"blue"}}}`
		green = `{"metadata":{"labels":{"example.com/shard":"green"}}}`
	)
	desired := [2]predicate.Predicate{recipes.DesiredStateByHand(), appwatches.AppPredicate()}
	shard := [2]predicate.Predicate{recipes.ShardByHand(), appwatches.AppShardPredicate()}
	active := [2]predicate.Predicate{recipes.ActiveByHand(), appwatches.AppActivePredicate()}
	turnsReady := [2]predicate.Predicate{recipes.ReadyByHand(), appwatches.AppReadyPredicate()}
	for name, test := range map[string]struct {
		forms          [2]predicate.Predicate
		before, edit   string
		byHand, marked bool
	}{
		"edit":              {desired, `{}`, edit, true, true},
		"status":            {desired, `{}`, ready, false, false},
		"finalizer removed": {desired, deleting, `{"metadata":{"finalizers":["a"]}}`, false, true},
		"recreated":         {desired, `{}`, `{"metadata":{"uid":"2"}}`, false, true},
		"our shard":         {shard, blue, edit, true, true},
		"their shard":       {shard, green, edit, false, false},
		"leaves the shard":  {shard, blue, green, false, true},
		"shard at run time": {[2]predicate.Predicate{shard[0], recipes.Shard("green")}, green, edit, false, true},
		"active":            {active, `{}`, edit, true, true},
		"paused":            {active, pausedApp, edit, false, false},
		"paused, deleted":   {active, pausedApp, `{"metadata":{"generation":2,"deletionTimestamp":"2020-01-01T00:00:00Z"}}`, false, true},
		"turns ready":       {turnsReady, `{}`, ready, true, true},
		"stays ready":       {turnsReady, ready, edit, false, false},
		"ready, deleted":    {turnsReady, ready, deleting, false, true},
	} {
		before, after := decode[api.App](t, test.before), decode[api.App](t, test.before, test.edit)
		expectEqual(t, name+", by hand", askUntyped(test.forms[0], watches.EventUpdate, before, after), test.byHand)
		expectEqual(t, name, askUntyped(test.forms[1], watches.EventUpdate, before, after), test.marked)
	}

	pod := decode[corev1.Pod](t, `{"metadata":{"namespace":"ns","labels":{"example.com/app":"a"}}}`)
	expectWords(t, "by hand", deliverUntyped(recipes.LabelledPodsByHand(), watches.EventCreate, nil, pod), "ns/a")
	expectWords(t, "marked", deliverUntyped(wiredwatches.AppNamedByPod().Handler(nil), watches.EventCreate, nil, pod), "ns/a")
}
