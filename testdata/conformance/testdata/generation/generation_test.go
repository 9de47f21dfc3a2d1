// TestImpliedGeneration runs these tests.
package generation

import (
	"encoding/json"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/conformance/_scratch/generation/api"
	"example.com/conformance/_scratch/generation/api/watches"
)

func TestAWriteThatRaisesTheGeneration(t *testing.T) {
	const (
		unchanged = `{}`
		scaled    = `{"spec":{"replicas":5}}`
	)
	deployment := &appsv1.Deployment{}
	for name, test := range map[string]struct {
		predicate predicate.Predicate
		before    client.Object
		write     string
		passes    bool
	}{
		"an autoscaler":                  {watches.PlainOwnsScaled().Predicate(), deployment, scaled, false},
		"another part of the spec":       {watches.PlainOwnsScaled().Predicate(), deployment, `{"spec":{"paused":true}}`, true},
		"a Deployment's annotation":      {watches.PlainOwnsAnnotated().Predicate(), deployment, `{"metadata":{"annotations":{"revision":"2"}}}`, false},
		"fields names the generation":    {watches.PlainOwnsNamed().Predicate(), deployment, scaled, true},
		"nothing is left out":            {watches.PlainOwnsAll().Predicate(), deployment, unchanged, true},
		"the status is left out":         {watches.PlainOwnsNoStatus().Predicate(), deployment, unchanged, true},
		"the labels are left out":        {watches.PlainOwnsNoLabels().Predicate(), deployment, unchanged, true},
		"another kind's annotations are": {watches.PlainNoAnnotationsPredicate(), &api.Plain{}, unchanged, true},
		"unordered=":                     {watches.PlainUnorderedPredicate(), &api.Plain{Words: []string{"a", "b"}}, `{"words":["b","a"]}`, false},
		"+kube:ignore":                   {watches.IgnoringPredicate(), &api.Ignoring{}, `{"spec":{"note":"a"}}`, false},
		"+kube:compare":                  {watches.ComparingPredicate(), &api.Comparing{Host: "a"}, `{"host":"b"}`, false},
	} {
		before, after := test.before.DeepCopyObject().(client.Object), test.before.DeepCopyObject().(client.Object)
		if plain, ok := after.(*api.Plain); ok {
			plain.Words = nil // The copy shares them.
		}
		if err := json.Unmarshal([]byte(test.write), after); err != nil {
			t.Fatal(err)
		}
		before.SetGeneration(1)
		after.SetGeneration(2)
		after.SetResourceVersion("2")
		if passed := test.predicate.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}); passed != test.passes {
			t.Errorf("%s: passed = %t", name, passed)
		}
	}
}
