package kinds

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

// asWatched returns an object as a typed and as an unstructured informer would have it from one response.
func (k kind) asWatched(t *testing.T, obj client.Object) (typed client.Object, loose *unstructured.Unstructured) {
	obj.GetObjectKind().SetGroupVersionKind(k.gvk)
	typed, loose = k.new(), &unstructured.Unstructured{}
	text, err := json.Marshal(obj)
	for _, target := range []client.Object{typed, loose} {
		if err == nil {
			err = json.Unmarshal(text, target)
		}
	}
	if err != nil {
		t.Fatalf("%s: %v", k, err)
	}
	return typed, loose
}

func TestUnstructuredIsDecidedAsTyped(t *testing.T) {
	const rounds = 8
	reasons := map[string]int{}
	for _, k := range kinds {
		for seed := range uint64(rounds) {
			before, after := k.randomPair(seed)
			after.SetResourceVersion(before.GetResourceVersion() + "1")
			typedBefore, looseBefore := k.asWatched(t, before)
			typedAfter, looseAfter := k.asWatched(t, after)
			want, got := k.decide(event.UpdateEvent{ObjectOld: typedBefore, ObjectNew: typedAfter}), k.decide(event.UpdateEvent{ObjectOld: looseBefore, ObjectNew: looseAfter})
			if reasons[want.reason]++; !reflect.DeepEqual(got, want) {
				t.Errorf("%s, seed %d: got %+v, want %+v", k, seed, got, want)
				break
			}
		}
	}
	t.Log(reasons)
	if min(reasons["changed"], reasons["unchanged"]) < len(kinds)*rounds/10 || reasons["unknown-object"] > 0 {
		t.Errorf("the pairs are too one-sided to show agreement: %v", reasons)
	}
}

func TestAnotherKindOrAWrongTypePasses(t *testing.T) {
	for _, k := range kinds {
		for name, spoil := range map[string]func(*unstructured.Unstructured){
			"another kind":    func(u *unstructured.Unstructured) { u.SetKind("Other") },
			"another group":   func(u *unstructured.Unstructured) { u.SetAPIVersion("other.example.com/" + k.gvk.Version) },
			"another version": func(u *unstructured.Unstructured) { u.SetAPIVersion(schema.GroupVersion{Group: k.gvk.Group, Version: "v99"}.String()) },
			"a wrong type":    func(u *unstructured.Unstructured) { u.Object["metadata"] = map[string]any{"generation": "one"} },
		} {
			_, loose := k.asWatched(t, k.new())
			spoil(loose)
			if got := k.decide(event.UpdateEvent{ObjectOld: loose, ObjectNew: loose.DeepCopy()}); !got.passed || got.reason != "unknown-object" {
				t.Errorf("%s, %s: got %+v", k, name, got)
			}
		}
	}
}
