package audit

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestDiff(t *testing.T) {
	early, late := metav1.NewTime(time.Unix(1000, 0)), metav1.NewTime(time.Unix(2000, 0))
	for name, test := range map[string]struct {
		change func(*batchv1.Job)
		// want is the paths, those that changed only in timestamps, and those that hold one.
		want string
	}{
		"what every write changes": {func(j *batchv1.Job) {
			j.ResourceVersion, j.Generation, j.ManagedFields = "2", 2, []metav1.ManagedFieldsEntry{{Manager: "m"}}
		}, "[] [] []"},
		"Probe's annotation": {func(j *batchv1.Job) { j.Annotations = map[string]string{probeAnnotation: "true"} }, "[] [] []"},
		"the keys of maps": {func(j *batchv1.Job) {
			j.Annotations, j.Spec.Template.Labels = map[string]string{"secret": ""}, map[string]string{"secret": "value"}
		}, "[metadata.annotations spec.template.metadata.labels] [] []"},
		"a number that goes": {func(j *batchv1.Job) { j.Status.Failed = 0 }, "[status.failed] [] []"},
		"an order":           {func(j *batchv1.Job) { j.Finalizers = []string{"b", "a"} }, "[metadata.finalizers] [] []"},
		"a new timestamp":    {func(j *batchv1.Job) { j.Status.CompletionTime = &late }, "[status.completionTime] [] [status.completionTime]"},
		"a later timestamp":  {func(j *batchv1.Job) { j.Status.StartTime = &late }, "[status.startTime] [status.startTime] [status.startTime]"},
		"a heartbeat":        {func(j *batchv1.Job) { j.Status.Conditions[0].LastProbeTime = late }, "[status.conditions] [status.conditions] []"},
		"more than that": {func(j *batchv1.Job) {
			j.Status.Conditions[0].LastProbeTime, j.Status.Conditions[0].Status = late, corev1.ConditionTrue
		}, "[status.conditions] [] []"},
	} {
		before := &batchv1.Job{Status: batchv1.JobStatus{Failed: 1, StartTime: &early, Conditions: []batchv1.JobCondition{{LastProbeTime: early}}}}
		before.Finalizers = []string{"a", "b"}
		after := before.DeepCopy()
		test.change(after)
		goType := reflect.TypeFor[batchv1.Job]()
		d := diff(snapshotOf(before, goType), snapshotOf(&unstructured.Unstructured{Object: contentOf(after)}, goType))
		if got := fmt.Sprint(d.paths, d.stamps, d.times); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestAKindWithoutAGoTypeShowsNoKeyOfAMap(t *testing.T) {
	secret := map[string]any{"key": "value"}
	obj := &unstructured.Unstructured{Object: map[string]any{"data": secret, "spec": map[string]any{"values": secret}}}
	if got := fmt.Sprint(diff(snapshot{}, snapshotOf(obj, nil)).paths); got != "[data spec.values]" {
		t.Errorf("got %s", got)
	}
}
