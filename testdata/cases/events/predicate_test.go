package events_test

import (
	"slices"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

type (
	taskPredicate = watches.Predicate[*events.Task]
	taskDecision  = watches.Decision[*events.Task]
)

const deleting = `{"metadata":{"deletionTimestamp":"2020-01-01T00:00:00Z","finalizers":["a","b"]}}`

func decisionOn(p taskPredicate, kind watches.EventKind, before, after client.Object) (decision taskDecision) {
	askUntyped(p.Observe(func(d taskDecision) { decision = d }), kind, before, after)
	return decision
}

func TestUpdates(t *testing.T) {
	desired, labelledOnes := watches.TaskPredicate(), watches.TaskLabelledPredicate()
	const pausedTask = `{"metadata":{"labels":{"team":"a"}},"spec":{"class":"mine","paused":true}}`
	for name, test := range map[string]struct {
		predicate    taskPredicate
		before, edit string
		passes       bool
		paths        string
	}{
		"nothing":                   {desired, `{}`, `{}`, false, ""},
		"generation alone":          {desired, `{}`, `{"metadata":{"generation":2}}`, false, ""},
		"spec at one generation":    {desired, `{}`, `{"spec":{"image":"a","class":"b"}}`, true, "spec.class spec.image"},
		"status":                    {desired, `{}`, `{"status":{"phase":"Done"}}`, false, ""},
		"watched status":            {desired, `{}`, `{"status":{"evicted":true}}`, true, "status.evicted"},
		"ignored field":             {desired, `{}`, `{"spec":{"description":"a"}}`, false, ""},
		"deletionTimestamp alone":   {desired, `{}`, `{"metadata":{"deletionTimestamp":"2020-01-01T00:00:00Z"}}`, true, "metadata.deletionTimestamp"},
		"terminating, finalizer":    {desired, deleting, `{"metadata":{"finalizers":["a"]}}`, true, "metadata.finalizers"},
		"terminating, status":       {desired, deleting, `{"status":{"message":"a"}}`, false, ""},
		"first finalizer":           {desired, `{}`, `{"metadata":{"finalizers":["a"]}}`, true, "metadata.finalizers"},
		"owner becomes controller":  {desired, `{"metadata":{"ownerReferences":[{"uid":"1"}]}}`, `{"metadata":{"ownerReferences":[{"uid":"1","controller":true}]}}`, true, "metadata.ownerReferences"},
		"another UID":               {desired, `{"metadata":{"uid":"1"}}`, `{"metadata":{"uid":"2"}}`, true, "metadata.uid"},
		"paused, edited":            {labelledOnes, pausedTask, `{"metadata":{"labels":{"b":""}}}`, false, "metadata.labels"},
		"paused, deleted":           {labelledOnes, pausedTask, deleting, true, "metadata.deletionTimestamp metadata.finalizers"},
		"key from absent to empty":  {watches.TaskKeyPredicate(), `{}`, `{"metadata":{"labels":{"a":""}}}`, true, `metadata.labels["a"]`},
		"key under a prefix":        {watches.TaskKeyPredicate(), `{}`, `{"metadata":{"annotations":{"example.com/a":""}}}`, true, `metadata.annotations["example.com/*"]`},
		"other keys":                {watches.TaskKeyPredicate(), `{}`, `{"metadata":{"labels":{"b":""},"annotations":{"example.org/a":""}}}`, false, ""},
		"heartbeat":                 {watches.TaskConditionsPredicate(), `{"status":{"conditions":[{}]}}`, `{"status":{"conditions":[{"heartbeat":"2020-01-01T00:00:00Z"}]}}`, false, ""},
		"condition":                 {watches.TaskConditionsPredicate(), `{"status":{"conditions":[{}]}}`, `{"status":{"conditions":[{"status":"True"}]}}`, true, "status.conditions"},
		"inside an optional struct": {watches.TaskLimitsPredicate(), `{"spec":{"limits":{}}}`, `{"spec":{"limits":{"retries":1}}}`, true, "spec.limits.retries"},
		"optional struct appears":   {watches.TaskLimitsPredicate(), `{}`, `{"spec":{"limits":{}}}`, true, "spec.limits"},
		"*, bookkeeping":            {watches.TaskEverythingPredicate(), `{}`, `{"kind":"Task","metadata":{"resourceVersion":"2","managedFields":[{}]}}`, false, ""},
		"*, status":                 {watches.TaskEverythingPredicate(), `{}`, `{"status":{"message":"a"}}`, true, "status.message"},
		"one of two becomes":        {watches.TaskFinishedPredicate(), `{}`, `{"status":{"phase":"Done"}}`, false, ""},
		"the last of two becomes":   {watches.TaskFinishedPredicate(), `{"status":{"phase":"Done"}}`, `{"metadata":{"labels":{"approved":""}}}`, true, ""},
	} {
		before, after := decode[events.Task](t, test.before), decode[events.Task](t, test.before, test.edit)
		decision := decisionOn(test.predicate, watches.EventUpdate, before, after)
		expectEqual(t, name, decision.Passed, test.passes)
		expectEqual(t, name+", typed", ask(test.predicate.Typed(), watches.EventUpdate, before, after), test.passes)
		expectWords(t, name, decision.Paths, test.paths)
	}
}

func TestSecretDataChangesWithoutAGeneration(t *testing.T) {
	before, after := &corev1.Secret{Data: map[string][]byte{"k": {1, 2}}}, &corev1.Secret{Data: map[string][]byte{"k": {1, 3}}}
	expectEqual(t, "passes", askUntyped(watches.SecretPredicate(), watches.EventUpdate, before, after), true)
	expectWords(t, "changes", watches.SecretPredicate().Changes(before, after), "data")
}

func TestChangedAndChanges(t *testing.T) {
	p := watches.TaskPredicate()
	for _, test := range []struct{ before, after, want string }{
		{`{}`, deleting, ""},
		{`{"metadata":{"labels":{"a":""}}}`, `{"metadata":{"labels":{"b":""}}}`, "metadata.labels"},
		{`{}`, `{"metadata":{"annotations":{"a":""}},"spec":{"paused":true,"image":"a","limits":{}}}`, "metadata.annotations spec.image spec.limits spec.paused"},
	} {
		before, after := decode[events.Task](t, test.before), decode[events.Task](t, test.after)
		expectWords(t, test.after, p.Changes(before, after), test.want)
		expectEqual(t, test.after, p.Changed(before, after), test.want != "")
	}
	expectEqual(t, "two nils", p.Changed(nil, nil), false)
	expectWords(t, "from nil", watches.TaskKeyPredicate().Changes(nil, &events.Task{}), `metadata.annotations["example.com/*"] metadata.labels["a"]`)
	expectWords(t, "to nil", watches.TaskLimitsPredicate().Changes(&events.Task{}, nil), "metadata.labels spec.limits")
}

func TestMatches(t *testing.T) {
	p := watches.TaskLabelledPredicate()
	for s, want := range map[state]bool{0: true, paused: false, paused | terminating: true, foreign: false, foreign | terminating: false} {
		task := s.task("")
		task.Labels = map[string]string{"team": "a"}
		if p.Matches(task) != want {
			t.Errorf("%+v: want %t", task, want)
		}
	}
	expectEqual(t, "nil", p.Matches(nil), false)
}

func TestWhereIsOneMoreOnlyTest(t *testing.T) {
	all := watches.TaskPredicate()
	mine := all.Where(func(task *events.Task) bool { return task.Spec.Class == "mine" }).Where(nil)
	ours, theirs := state(0).task(""), foreign.task("")
	expectEqual(t, "their delete", decisionOn(mine, watches.EventDelete, nil, theirs).Reason, watches.ReasonNotSelected)
	expectEqual(t, "handed over", decisionOn(mine, watches.EventUpdate, ours, theirs).Reason, watches.ReasonFilterFlipped)
	expectEqual(t, "matches", []bool{mine.Matches(ours), mine.Matches(theirs), all.Matches(theirs)}, []bool{true, false, true})

	always, never := func(*events.Task) bool { return true }, func(*events.Task) bool { return false }
	base := mine.Where(always).Where(always)
	left, right := base.Where(always), base.Where(never)
	expectEqual(t, "copies of one base", []bool{left.Matches(ours), right.Matches(ours)}, []bool{true, false})
}

func TestObserve(t *testing.T) {
	before, after := state(0).task("1"), newImage.task("2")
	for _, want := range []taskDecision{
		{Event: watches.EventCreate, New: after, Passed: true, Reason: watches.ReasonSeen},
		{Event: watches.EventGeneric, New: after, Passed: true, Reason: watches.ReasonSeen},
		{Event: watches.EventResync, Old: after, New: after, Passed: true, Reason: watches.ReasonSeen},
		{Event: watches.EventDelete, Old: after, Passed: true, Reason: watches.ReasonDeletion},
		{Event: watches.EventUpdate, Old: before, New: after, Passed: true, Reason: watches.ReasonChanged, Paths: []string{"spec.image"}},
	} {
		var got []taskDecision
		note := func(d taskDecision) { got = append(got, d) }
		base := watches.TaskPredicate().Observe(note).Observe(nil)
		askUntyped(base.Observe(note), want.Event, want.Old, after)
		askUntyped(base, want.Event, want.Old, after)
		expectEqual(t, string(want.Event), got, []taskDecision{want, want, want})
	}
}

func TestUnknownObjectsPass(t *testing.T) {
	sameName := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "other.example.com/v1", Kind: "Task"}}
	otherKind := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: groupVersion.String(), Kind: "Route"}}
	p, task := watches.TaskLabelledPredicate(), &events.Task{}
	for _, obj := range []client.Object{
		nil, (*events.Task)(nil), (*appsv1.Deployment)(nil), (*metav1.PartialObjectMetadata)(nil),
		&appsv1.Deployment{}, &unstructured.Unstructured{}, sameName, otherKind,
	} {
		for _, kind := range allKinds {
			if got := decisionOn(p, kind, obj, obj); !got.Passed || got.Reason != watches.ReasonUnknownObject {
				t.Errorf("%s of %#v: got %+v", kind, obj, got)
			}
			expectEqual(t, "typed nil", ask(p.Typed(), kind, nil, nil), true)
		}
		if !askUntyped(p, watches.EventUpdate, obj, task) || !askUntyped(p, watches.EventUpdate, task, obj) {
			t.Errorf("an update between a Task and %#v dropped", obj)
		}
	}
}

func TestMetadataOnlyObjects(t *testing.T) {
	const ours, approved = `{"metadata":{"labels":{"team":"a"}}}`, `{"metadata":{"labels":{"approved":""}}}`
	labelledOnes := watches.TaskLabelledPredicate().Where(func(*events.Task) bool { return false })
	for name, test := range map[string]struct {
		predicate    taskPredicate
		before, edit string
		want         watches.Reason
	}{
		"the spec may have changed":           {watches.TaskPredicate(), `{}`, `{}`, watches.ReasonChanged},
		"an optional struct may have changed": {watches.TaskLimitsPredicate(), `{}`, `{}`, watches.ReasonChanged},
		"labels select":                       {labelledOnes, `{}`, deleting, watches.ReasonNotSelected},
		"other tests hold":                    {labelledOnes, ours, approved, watches.ReasonChanged},
		"labels are compared":                 {labelledOnes, ours, `{}`, watches.ReasonUnchanged},
		"an annotation pauses":                {labelledOnes, ours, `{"metadata":{"annotations":{"paused":""}}}`, watches.ReasonFilterFlipped},
		"deletion":                            {labelledOnes, ours, deleting, watches.ReasonDeletion},
		"a label appears":                     {watches.TaskApprovedPredicate(), `{}`, approved, watches.ReasonBecame},
		"a label stays":                       {watches.TaskApprovedPredicate(), approved, `{}`, watches.ReasonUnchanged},
		"the status may have turned":          {watches.TaskFinishedPredicate(), approved, `{}`, watches.ReasonBecame},
		"the label rules that out":            {watches.TaskFinishedPredicate(), `{}`, `{}`, watches.ReasonUnchanged},
	} {
		before, after := metadataOf(decode[events.Task](t, test.before)), metadataOf(decode[events.Task](t, test.before, test.edit))
		expectEqual(t, name, decisionOn(test.predicate, watches.EventUpdate, before, after).Reason, test.want)
		before.TypeMeta, after.TypeMeta = metav1.TypeMeta{}, metav1.TypeMeta{}
		expectEqual(t, name+", no TypeMeta", decisionOn(test.predicate, watches.EventUpdate, before, after).Reason, test.want)
	}
}

// The race detector reports any write, since the goroutines share objects and predicates.
func TestEventObjectsAreOnlyRead(t *testing.T) {
	before, after := (finalized | owned | labelled).task("1"), (newImage | recreated).task("2")
	before.Finalizers = []string{"b", "a"}
	const fields = `{"spec":{"size":"1.5Gi","resources":{"cpu":"0.5"},"items":[{"name":"b","tags":["z","y"]},{"name":"a"}]}}`
	sample, wantBefore, wantAfter := decode[events.Sample](t, fields), before.DeepCopy(), after.DeepCopy()
	normalizer := watches.TaskNormalizer()
	p := normalizer.Predicate(watches.TaskEverythingPredicate().Observe(func(taskDecision) {}))

	var group sync.WaitGroup
	for range 4 {
		group.Add(1)
		go func() {
			defer group.Done()
			for _, kind := range slices.Concat(allKinds, allKinds) {
				askUntyped(p, kind, before, after)
				askUntyped(p, kind, metadataOf(before), metadataOf(after))
				normalizer.Deleted(before)
				watches.SampleSizeIsPredicate().Matches(sample)
				watches.SampleResourcePredicate().Matches(sample)
				watches.SampleByItemTag().Keys(sample)
				before.DeepCopy()
				sample.DeepCopy()
			}
		}()
	}
	group.Wait()
	expectEqual(t, "tasks", []*events.Task{before, after}, []*events.Task{wantBefore, wantAfter})
	expectEqual(t, "sample", sample, decode[events.Sample](t, fields))
}
