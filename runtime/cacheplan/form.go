package cacheplan

import (
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// form is one of the three ways to read a kind. Without the plan, each has an informer and indexes of its own.
type form int

const (
	typedForm form = iota
	metadataForm
	unstructuredForm
)

// formOf returns the form of an object or a list.
func formOf(obj runtime.Object) form {
	switch obj.(type) {
	case *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
		return metadataForm
	case runtime.Unstructured:
		return unstructuredForm
	default:
		return typedForm
	}
}

// newList returns an empty list of a kind in this form.
func (f form) newList(scheme *runtime.Scheme, gvk schema.GroupVersionKind) (list client.ObjectList, _ error) {
	gvk.Kind += "List"
	switch f {
	case metadataForm:
		list = &metav1.PartialObjectMetadataList{}
	case unstructuredForm:
		list = &unstructured.UnstructuredList{}
	default:
		made, err := scheme.New(gvk)
		if typed, ok := made.(client.ObjectList); ok || err != nil {
			return typed, err
		}
		return nil, fmt.Errorf("%T is not a list", made)
	}
	list.GetObjectKind().SetGroupVersionKind(gvk)
	return list, nil
}

// newObject returns an empty object of a kind in this form.
func (f form) newObject(scheme *runtime.Scheme, gvk schema.GroupVersionKind) (obj client.Object, _ error) {
	switch f {
	case metadataForm:
		obj = &metav1.PartialObjectMetadata{}
	case unstructuredForm:
		obj = &unstructured.Unstructured{}
	default:
		made, err := scheme.New(gvk)
		if typed, ok := made.(client.Object); ok || err != nil {
			return typed, err
		}
		return nil, fmt.Errorf("%T is not an object", made)
	}
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	return obj, nil
}

// copyOf returns a copy of a shared object for a reader to keep.
func copyOf(obj client.Object, gvk schema.GroupVersionKind) client.Object {
	obj = obj.DeepCopyObject().(client.Object)
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	return obj
}

// assign makes into the result of a Get.
func assign(into, found client.Object) error {
	if reflect.TypeOf(found) != reflect.TypeOf(into) {
		return fmt.Errorf("cache had type %T, but %T was asked for", found, into)
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(found).Elem())
	return nil
}

// notFound returns a cache's error, which names the kind. By that, Cleanup knows a reader for a cache.
func notFound(gvk schema.GroupVersionKind, name string) *apierrors.StatusError {
	return apierrors.NewNotFound(schema.GroupResource{Group: gvk.Group, Resource: gvk.Kind}, name)
}

// missingIndex returns a cache's error. By its words, a relation's List knows to wait for the index.
func missingIndex(field string) error {
	return fmt.Errorf("index with name field:%s does not exist", field)
}
