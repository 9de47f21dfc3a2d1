package support_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

const (
	recordAnnotation = "example.com/widget-owner"
	recordLabel      = "example.com/widget-owner-uid"
)

var (
	ctx    = context.Background()
	scheme = runtime.NewScheme()
)

func TestMain(m *testing.M) {
	logf.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &testapi.Widget{}, &testapi.WidgetList{}, &testapi.Fleet{}, &testapi.FleetList{})
	metav1.AddToGroupVersion(scheme, version)
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// named fills in obj from "namespace/name" or "name". Its UID is "uid-" and its name.
func named[T client.Object](obj T, key string, refs ...metav1.OwnerReference) T {
	namespace, name, namespaced := strings.Cut(key, "/")
	if !namespaced {
		namespace, name = "", key
	}
	obj.SetNamespace(namespace)
	obj.SetName(name)
	obj.SetUID(types.UID("uid-" + name))
	obj.SetOwnerReferences(refs)
	return obj
}

func widget(key string, refs ...metav1.OwnerReference) *testapi.Widget {
	return named(&testapi.Widget{}, key, refs...)
}

func configMap(key string, refs ...metav1.OwnerReference) *corev1.ConfigMap {
	return named(&corev1.ConfigMap{}, key, refs...)
}

func secret(key string, refs ...metav1.OwnerReference) *corev1.Secret {
	return named(&corev1.Secret{}, key, refs...)
}

func deployment(key string, refs ...metav1.OwnerReference) *appsv1.Deployment {
	return named(&appsv1.Deployment{}, key, refs...)
}

func replicaSet(key string, refs ...metav1.OwnerReference) *appsv1.ReplicaSet {
	return named(&appsv1.ReplicaSet{}, key, refs...)
}

func pod(key string, refs ...metav1.OwnerReference) *corev1.Pod {
	return named(&corev1.Pod{}, key, refs...)
}

func withUID[T client.Object](obj T, uid types.UID) T {
	obj.SetUID(uid)
	return obj
}

func withFinalizers[T client.Object](obj T, finalizers ...string) T {
	obj.SetFinalizers(finalizers)
	return obj
}

func terminating[T client.Object](obj T, finalizers ...string) T {
	obj.SetDeletionTimestamp(&metav1.Time{Time: time.Unix(1700000000, 0)})
	return withFinalizers(obj, append(finalizers, "example.com/hold")...)
}

func copyOf[T client.Object](obj T) T {
	return obj.DeepCopyObject().(T)
}

// inheriting gives obj the labels and annotations of another object.
func inheriting[T client.Object](obj T, from client.Object) T {
	from = copyOf(from)
	obj.SetLabels(from.GetLabels())
	obj.SetAnnotations(from.GetAnnotations())
	return obj
}

func metadataOf(obj client.Object) *metav1.PartialObjectMetadata {
	partial := &metav1.PartialObjectMetadata{ObjectMeta: *obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)}
	partial.SetGroupVersionKind(kindOf(obj))
	return partial
}

func kindOf(obj runtime.Object) schema.GroupVersionKind {
	gvk, err := apiutil.GVKForObject(obj, scheme)
	if err != nil {
		panic(err)
	}
	return gvk
}

func keyOf(obj client.Object) string {
	return strings.TrimPrefix(client.ObjectKeyFromObject(obj).String(), "/")
}

// controlledBy returns the reference that makes owner a controller.
func controlledBy(owner client.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, kindOf(owner))
}

// sharedBy returns a reference to an owner that is not the controller.
func sharedBy(owner client.Object) metav1.OwnerReference {
	ref := controlledBy(owner)
	ref.Controller, ref.BlockOwnerDeletion = nil, nil
	return ref
}

func inVersion(apiVersion string, ref metav1.OwnerReference) metav1.OwnerReference {
	ref.APIVersion = apiVersion
	return ref
}

// owned returns child after SetOwner, which must succeed.
func owned[O, C client.Object](relation interface{ SetOwner(O, C) error }, owner O, child C) C {
	if err := relation.SetOwner(owner, child); err != nil {
		panic(err)
	}
	return child
}

// fakeCluster starts a fake client that holds copies of objects.
func fakeCluster(objects ...client.Object) *fake.ClientBuilder {
	builder := fake.NewClientBuilder().WithScheme(scheme)
	for _, obj := range objects {
		builder.WithObjects(copyOf(obj))
	}
	return builder
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// listed spells the result of a List: the keys in order, or the error.
func listed[T client.Object](items []T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var keys []string
	for _, item := range items {
		keys = append(keys, keyOf(item))
	}
	return strings.Join(keys, " ")
}

func want[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// requests is a queue that keeps every request, duplicates too.
type requests struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	mu   sync.Mutex
	keys []string
}

func (q *requests) Add(request reconcile.Request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.keys = append(q.keys, strings.TrimPrefix(request.String(), "/"))
}

func (q *requests) AddAfter(request reconcile.Request, delay time.Duration) {
	request.Name += "+" + delay.String()
	q.Add(request)
}

// take empties the queue, and spells what it held in sorted order.
func (q *requests) take() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	keys := q.keys
	q.keys = nil
	slices.Sort(keys)
	return strings.Join(keys, " ")
}

// await waits for as many requests as keys names, and requires that they are those.
func (q *requests) await(t testing.TB, what, keys string) {
	t.Helper()
	eventually(t, what+" to queue "+keys, func() bool {
		q.mu.Lock()
		defer q.mu.Unlock()
		return len(q.keys) >= len(strings.Fields(keys))
	})
	want(t, what, q.take(), keys)
}
