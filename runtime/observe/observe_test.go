package observe_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
)

var ctx = context.Background()

// journal notes each read.
type journal struct {
	inner client.Reader
	lines []string
}

func (j *journal) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	j.lines = append(j.lines, "get "+key.String())
	return j.inner.Get(ctx, key, obj, opts...)
}

func (j *journal) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	j.lines = append(j.lines, "list")
	return j.inner.List(ctx, list, opts...)
}

func (j *journal) GetPart(_ context.Context, obj client.Object, get func() error) error {
	j.lines = append(j.lines, "get part of "+KeyOf(obj))
	return get()
}

func ExampleClient() {
	inner := FakeCluster(Secret("ns/tls")).Build()
	reads := &journal{inner: inner}
	err := observe.Client(inner, reads).Get(ctx, client.ObjectKey{Namespace: "ns", Name: "tls"}, &corev1.Secret{})
	fmt.Println(reads.lines, err)
	// Output: [get ns/tls] <nil>
}

func TestEveryReadIsSeenAndNoWrite(t *testing.T) {
	inner := FakeCluster().Build()
	reads := &journal{inner: inner}
	c := observe.Client(inner, reads)
	Must(t, c.Create(ctx, Deployment("ns/a")))
	Must(t, c.List(ctx, &corev1.PodList{}))
	WantError(t, c.SubResource("scale").Get(ctx, Deployment("ns/missing"), &autoscalingv1.Scale{}), "")
	Want(t, "the reads", strings.Join(reads.lines, ", "), "list, get part of ns/missing")
}

func TestAWrappedCacheIsStillACache(t *testing.T) {
	for inner, want := range map[client.Reader]bool{NewAPIServer(t).StartCache(t): true, FakeCluster().Build(): false} {
		_, isCache := observe.Reader(inner, &journal{inner: inner}).(cache.Informers)
		Want(t, fmt.Sprintf("%T", inner), isCache, want)
	}
}

func TestAKindIsKnownInEveryForm(t *testing.T) {
	var types observe.Types
	types.Learn(Scheme)
	pods := &object.Kind{GVK: KindOf(Pod("")), Object: Pod("")}
	loose := func(apiVersion, kind string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	}
	for _, form := range []runtime.Object{
		Pod("a"), &corev1.PodList{}, MetadataOf(Pod("a")), loose("v1", "Pod"), &unstructured.UnstructuredList{Object: loose("v1", "PodList").Object},
		&metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}},
	} {
		if found := types.Of(form); !types.IsKind(found, pods) || types.GoTypeOf(found) != reflect.TypeFor[corev1.Pod]() {
			t.Errorf("%T is taken for %v", form, found)
		}
	}
	for _, other := range []runtime.Object{Secret("a"), loose("example.com/v1", "Pod"), nil} {
		Want(t, fmt.Sprint(other), types.IsKind(types.Of(other), pods), false)
	}
}
