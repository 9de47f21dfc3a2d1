// Package rig holds what the tests of the runtime's packages share: objects, assertions, and a small API server.
package rig

import (
	"errors"
	"strings"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
)

// The keys of a record that names a Widget.
const (
	RecordAnnotation = "example.com/widget-owner"
	RecordLabel      = "example.com/widget-owner-uid"
)

// Scheme knows the kinds of testapi, and those of the core and apps groups.
var Scheme = runtime.NewScheme()

func init() {
	logf.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	Scheme.AddKnownTypes(version, &testapi.Widget{}, &testapi.WidgetList{}, &testapi.Fleet{}, &testapi.FleetList{})
	metav1.AddToGroupVersion(Scheme, version)
	if err := errors.Join(corev1.AddToScheme(Scheme), appsv1.AddToScheme(Scheme)); err != nil {
		panic(err)
	}
}

// Named fills in obj from "namespace/name" or "name". Its UID is "uid-" and its name.
func Named[T client.Object](obj T, key string, refs ...metav1.OwnerReference) T {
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

// Widget is Named for that kind.
func Widget(key string, refs ...metav1.OwnerReference) *testapi.Widget {
	return Named(&testapi.Widget{}, key, refs...)
}

// ConfigMap is Named for that kind.
func ConfigMap(key string, refs ...metav1.OwnerReference) *corev1.ConfigMap {
	return Named(&corev1.ConfigMap{}, key, refs...)
}

// Secret is Named for that kind.
func Secret(key string, refs ...metav1.OwnerReference) *corev1.Secret {
	return Named(&corev1.Secret{}, key, refs...)
}

// Deployment is Named for that kind.
func Deployment(key string, refs ...metav1.OwnerReference) *appsv1.Deployment {
	return Named(&appsv1.Deployment{}, key, refs...)
}

// ReplicaSet is Named for that kind.
func ReplicaSet(key string, refs ...metav1.OwnerReference) *appsv1.ReplicaSet {
	return Named(&appsv1.ReplicaSet{}, key, refs...)
}

// Pod is Named for that kind.
func Pod(key string, refs ...metav1.OwnerReference) *corev1.Pod {
	return Named(&corev1.Pod{}, key, refs...)
}

// WithUID sets the UID of obj.
func WithUID[T client.Object](obj T, uid types.UID) T {
	obj.SetUID(uid)
	return obj
}

// WithFinalizers sets the finalizers of obj.
func WithFinalizers[T client.Object](obj T, finalizers ...string) T {
	obj.SetFinalizers(finalizers)
	return obj
}

// Terminating gives obj a deletion timestamp, and a finalizer beside any that are passed.
func Terminating[T client.Object](obj T, finalizers ...string) T {
	obj.SetDeletionTimestamp(&metav1.Time{Time: time.Unix(1700000000, 0)})
	return WithFinalizers(obj, append(finalizers, "example.com/hold")...)
}

// CopyOf returns a deep copy.
func CopyOf[T client.Object](obj T) T {
	return obj.DeepCopyObject().(T)
}

// Inheriting gives obj the labels and annotations of another object.
func Inheriting[T client.Object](obj T, from client.Object) T {
	from = CopyOf(from)
	obj.SetLabels(from.GetLabels())
	obj.SetAnnotations(from.GetAnnotations())
	return obj
}

// MetadataOf returns obj as a metadata-only watch has it.
func MetadataOf(obj client.Object) *metav1.PartialObjectMetadata {
	partial := &metav1.PartialObjectMetadata{ObjectMeta: *obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)}
	partial.SetGroupVersionKind(KindOf(obj))
	return partial
}

// KindOf returns the kind that Scheme has for obj.
func KindOf(obj runtime.Object) schema.GroupVersionKind {
	gvk, err := apiutil.GVKForObject(obj, Scheme)
	if err != nil {
		panic(err)
	}
	return gvk
}

// KeyOf spells the key of obj as Named takes it.
func KeyOf(obj client.Object) string {
	return strings.TrimPrefix(client.ObjectKeyFromObject(obj).String(), "/")
}

// ControlledBy returns the reference that makes owner a controller.
func ControlledBy(owner client.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, KindOf(owner))
}

// SharedBy returns a reference to an owner that is not the controller.
func SharedBy(owner client.Object) metav1.OwnerReference {
	ref := ControlledBy(owner)
	ref.Controller, ref.BlockOwnerDeletion = nil, nil
	return ref
}

// InVersion changes the apiVersion of a reference.
func InVersion(apiVersion string, ref metav1.OwnerReference) metav1.OwnerReference {
	ref.APIVersion = apiVersion
	return ref
}

// Owned returns child after SetOwner, which must succeed.
func Owned[O, C client.Object](relation interface{ SetOwner(O, C) error }, owner O, child C) C {
	if err := relation.SetOwner(owner, child); err != nil {
		panic(err)
	}
	return child
}

// FakeCluster starts a fake client that holds copies of objects.
func FakeCluster(objects ...client.Object) *fake.ClientBuilder {
	builder := fake.NewClientBuilder().WithScheme(Scheme)
	for _, obj := range objects {
		builder.WithObjects(CopyOf(obj))
	}
	return builder
}

// Naming returns a Widget that names a Secret.
func Naming(key, secret string) *testapi.Widget {
	referrer := Widget(key)
	referrer.Spec.Secret = secret
	return referrer
}

// Labelled makes one label the only one of obj.
func Labelled[T client.Object](obj T, key, value string) T {
	obj.SetLabels(map[string]string{key: value})
	return obj
}
