package object_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

var podKind = &object.Kind{GVK: corev1.SchemeGroupVersion.WithKind("Pod"), Namespaced: true, Object: &corev1.Pod{}, List: &corev1.PodList{}}

func ExampleAs() {
	partial := podKind.AsMetadata().New()
	partial.SetName("web")
	pod, metadataOnly, ok := object.As[*corev1.Pod](podKind, partial)
	fmt.Println(pod.Name, metadataOnly, ok)
	// Output: web true true
}

func TestAsRefusesOtherKinds(t *testing.T) {
	partial := func(apiVersion, kind string) client.Object {
		return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}}
	}
	for obj, want := range map[client.Object]bool{
		&corev1.Pod{}: true, partial("", ""): true, partial("v2", "Pod"): true,
		nil: false, &corev1.Node{}: false, partial("v1", "Node"): false, partial("example.com/v1", "Pod"): false, (*metav1.PartialObjectMetadata)(nil): false,
	} {
		if _, _, ok := object.As[*corev1.Pod](podKind, obj); ok != want {
			t.Errorf("%#v: got %t", obj, ok)
		}
	}
}

func TestIsDeletion(t *testing.T) {
	now := metav1.Now()
	live := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"a"}}}
	terminating := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"a"}, DeletionTimestamp: &now}}
	for name, test := range map[string]struct {
		kind          object.EventKind
		before, after *corev1.Pod
		want          bool
	}{
		"a delete":                      {object.EventDelete, live, live, true},
		"a replacement":                 {object.EventUpdate, live, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "new"}}, true},
		"a new timestamp":               {object.EventUpdate, live, terminating, true},
		"a finalizer that goes":         {object.EventUpdate, terminating, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &now}}, true},
		"a terminating object at start": {object.EventCreate, terminating, terminating, true},
		"a resync of one":               {object.EventResync, terminating, terminating, true},
		"another write to one":          {object.EventUpdate, terminating, terminating, false},
		"a live object's finalizer":     {object.EventUpdate, live, &corev1.Pod{}, false},
	} {
		if object.IsDeletion(test.kind, test.before, test.after) != test.want {
			t.Errorf("%s: want %t", name, test.want)
		}
	}
}

func TestVersions(t *testing.T) {
	at := func(version string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{ResourceVersion: version}}
	}
	for versions, want := range map[[2]string]string{
		{"9", "10"}: "update true", {"10", "9"}: "update false", {"9", "9"}: "resync false", {"", ""}: "update false", {"a", "9"}: "update false",
	} {
		if got := fmt.Sprint(object.UpdateKind(at(versions[0]), at(versions[1])), " ", object.IsOlder(versions[0], versions[1])); got != want {
			t.Errorf("%q: got %s, want %s", versions, got, want)
		}
	}
}

func TestATestOutsideTheMetadataMayHaveBecomeTrue(t *testing.T) {
	placed, pending := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "a"}}, &corev1.Pod{}
	tests := object.Tests[*corev1.Pod]{{Holds: func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }}}
	got := []bool{tests.Became(pending, placed, false), tests.Became(placed, placed, false), tests.Became(pending, pending, false), tests.Became(pending, pending, true)}
	if !slices.Equal(got, []bool{true, false, false, true}) {
		t.Errorf("got %v", got)
	}
}

func TestDistinctKeepsTheOrderOfShortAndLongLists(t *testing.T) {
	for _, repeats := range []int{1, 20} {
		var values []int
		for range repeats {
			values = append(values, 3, 0, 3, 1)
		}
		if got := object.Distinct(values); !slices.Equal(got, []int{3, 0, 1}) {
			t.Errorf("got %v", got)
		}
	}
}

func TestDecodeKeepsAllThatCanBeRead(t *testing.T) {
	loose := &unstructured.Unstructured{}
	if err := loose.UnmarshalJSON([]byte(`{"apiVersion":"v1","kind":"Pod","metadata":{"creationTimestamp":"today","name":"web"},"spec":{
		"containers":[{"name":"a","resources":{"limits":{"cpu":"lots","memory":"1Gi"}}},5,{"livenessProbe":{"tcpSocket":{"port":{}}},"name":"b"}],
		"hostname":[1],"overhead":{"cpu":{"amount":1}},"serviceAccountName":"clerk"}}`)); err != nil {
		t.Fatal(err)
	}
	before := loose.DeepCopy()
	decoded, err := podKind.Decode(loose)
	pod := decoded.(*corev1.Pod)
	got := []string{pod.Name, pod.Spec.ServiceAccountName}
	for _, container := range pod.Spec.Containers {
		got = append(got, container.Name, container.Resources.Limits.Memory().String())
	}
	if want := []string{"web", "clerk", "a", "1Gi", "b", "0"}; err == nil || !slices.Equal(got, want) {
		t.Errorf("got %q and the error %v, want %q and an error", got, err, want)
	}
	if !reflect.DeepEqual(loose, before) {
		t.Errorf("the object was changed to %v", loose)
	}
}
