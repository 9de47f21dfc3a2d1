package relation_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

func ExampleNewMapping() {
	pods := relation.NewMapping(&corev1.Pod{}, func(_ context.Context, _ client.Reader, pod *corev1.Pod) ([]types.NamespacedName, error) {
		return []types.NamespacedName{{Namespace: pod.Namespace, Name: pod.Labels["widget"]}}, nil
	})
	enqueue := pods.MapFunc(FakeCluster().Build())
	fmt.Println(enqueue(context.Background(), Labelled(Pod("ns/web-1"), "widget", "web")))
	// Output: [ns/web]
}
