package conformance_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "example.com/conformance/api/v1"
	"example.com/conformance/api/v1/watches"
)

func resources() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{"cpu": resource.MustParse("100m"), "memory": resource.MustParse("128Mi")},
		Limits:   corev1.ResourceList{"cpu": resource.MustParse("1"), "memory": resource.MustParse("1Gi")},
	}
}

func objectMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "0b9d6f3e-7c1a-4e58-9a42-5d3c8e1f2b67", Labels: map[string]string{"app": "web"}}
}

func widget() *v1.Widget {
	return &v1.Widget{ObjectMeta: objectMeta(), Spec: v1.WidgetSpec{
		Image: "example.com/web:1.2.3", Replicas: new(int32(3)), Args: []string{"--port=8080", "--verbose"},
		Secret: &corev1.LocalObjectReference{Name: "web-tls"}, Resources: resources(),
	}}
}

func deployment(containers int) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: objectMeta()}
	d.Spec.Replicas = new(int32(3))
	d.Spec.Selector = &metav1.LabelSelector{MatchLabels: d.Labels}
	d.Spec.Template.Labels = d.Labels
	for i := range containers {
		container := corev1.Container{
			Name: fmt.Sprint("container-", i), Image: "example.com/web:1.2.3", Resources: resources(),
			Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080, Protocol: corev1.ProtocolTCP}},
		}
		for j := range 8 {
			container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", j), Value: fmt.Sprint("value-", j)})
		}
		d.Spec.Template.Spec.Containers = append(d.Spec.Template.Spec.Containers, container)
	}
	return d
}

// twoVersions decodes obj twice, as a watch does. The results share no memory, not even that of strings.
func twoVersions[T client.Object](b *testing.B, obj T) (before, after T) {
	b.Helper()
	for i, version := range []*T{&before, &after} {
		obj.SetResourceVersion(fmt.Sprint(1000 + i))
		data, err := json.Marshal(obj)
		if err == nil {
			err = json.Unmarshal(data, version)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	return before, after
}

// BenchmarkUpdate times a whole Update on an unchanged spec. Its peers compare
// only the specs; x-semantic and x-reflect say how many times as long they take.
func BenchmarkUpdate(b *testing.B) {
	b.Run("Widget", func(b *testing.B) {
		before, after := twoVersions(b, widget())
		benchmarkUpdate(b, watches.WidgetPredicate(), event.UpdateEvent{ObjectOld: before, ObjectNew: after}, &before.Spec, &after.Spec)
	})
	for _, containers := range []int{3, 30, 300} {
		b.Run(fmt.Sprintf("Deployment/containers=%d", containers), func(b *testing.B) {
			before, after := twoVersions(b, deployment(containers))
			benchmarkUpdate(b, watches.DeploymentPredicate(), event.UpdateEvent{ObjectOld: before, ObjectNew: after}, &before.Spec, &after.Spec)
		})
	}
}

// BenchmarkUnstructuredUpdate is BenchmarkUpdate for a watch of Unstructured objects. Its peers
// compare the specs with reflect.DeepEqual, and decode the one object that the informer does for an event.
func BenchmarkUnstructuredUpdate(b *testing.B) {
	run := func(name string, p predicate.Predicate, obj client.Object, kind schema.GroupVersionKind) {
		b.Run(name, func(b *testing.B) {
			obj.GetObjectKind().SetGroupVersionKind(kind)
			data, err := json.Marshal(obj)
			loose := &unstructured.Unstructured{}
			if err := errors.Join(err, loose.UnmarshalJSON(data)); err != nil {
				b.Fatal(err)
			}
			before, after := twoVersions(b, loose)
			update := event.UpdateEvent{ObjectOld: before, ObjectNew: after}
			b.ReportAllocs()
			for b.Loop() {
				p.Update(update)
			}
			reportPeers(b, timeInTurns(b,
				func() bool { return !p.Update(update) },
				func() bool { return reflect.DeepEqual(before.Object["spec"], after.Object["spec"]) },
				func() bool { return loose.UnmarshalJSON(data) == nil }), "reflect", "informer")
		})
	}
	run("Widget", watches.WidgetPredicate(), widget(), schema.GroupVersionKind{Group: "conformance.example.com", Version: "v1", Kind: "Widget"})
	for _, containers := range []int{3, 30} {
		run(fmt.Sprintf("Deployment/containers=%d", containers), watches.DeploymentPredicate(), deployment(containers), appsv1.SchemeGroupVersion.WithKind("Deployment"))
	}
}

func benchmarkUpdate[S any](b *testing.B, p predicate.Predicate, update event.UpdateEvent, before, after *S) {
	b.ReportAllocs()
	for b.Loop() {
		if p.Update(update) {
			b.Fatal("the update passed")
		}
	}
	times := timeInTurns(b,
		func() bool { return !p.Update(update) },
		func() bool { return equality.Semantic.DeepEqual(before, after) },
		func() bool { return reflect.DeepEqual(before, after) })
	reportPeers(b, times, "semantic", "reflect")
}

// reportPeers reports the times of timeInTurns, in which ours come first.
func reportPeers(b *testing.B, times [][]float64, peers ...string) {
	for i, peer := range peers {
		var ratios []float64
		for turn, ours := range times[0] {
			ratios = append(ratios, times[i+1][turn]/ours)
		}
		b.ReportMetric(median(ratios), "x-"+peer)
		b.ReportMetric(median(times[i+1]), peer+"-ns/op")
	}
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// timeInTurns returns each comparison's nanoseconds a call, for each of many
// short turns. Within a turn, other load on the machine slows all alike.
func timeInTurns(b *testing.B, comparisons ...func() bool) [][]float64 {
	const turns, turnLength = 51, 10 * time.Millisecond
	samples := make([][]float64, len(comparisons))
	for range turns {
		for i, equal := range comparisons {
			runtime.GC() // A peer's garbage is not collected in the next one's turn.
			start, calls := time.Now(), 0
			for batch := 1; time.Since(start) < turnLength; batch *= 2 {
				for range batch {
					if !equal() {
						b.Fatal("the specs differ")
					}
				}
				calls += batch
			}
			samples[i] = append(samples[i], float64(time.Since(start))/float64(calls))
		}
	}
	return samples
}
