package object

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AsUnstructured returns the same kind, with unstructured objects and lists.
func (k *Kind) AsUnstructured() *Kind {
	obj, list := &unstructured.Unstructured{}, &unstructured.UnstructuredList{}
	obj.SetGroupVersionKind(k.GVK)
	list.SetGroupVersionKind(k.ListGVK())
	return &Kind{GVK: k.GVK, Namespaced: k.Namespaced, Object: obj, List: list, typed: k.Typed()}
}

// Typed undoes AsUnstructured.
func (k *Kind) Typed() *Kind {
	return cmp.Or(k.typed, k)
}

// Decode returns an unstructured object of this kind and version as a typed informer would, and any
// other as it is. After a value of the wrong type, the result holds what could be read.
func (k *Kind) Decode(obj client.Object) (client.Object, error) {
	loose, ok := obj.(*unstructured.Unstructured)
	if !ok || loose == nil || loose.GroupVersionKind() != k.GVK {
		return obj, nil
	}
	typed := k.Typed().New()
	text, err := json.Marshal(loose.Object)
	if err = cmp.Or(err, json.Unmarshal(text, typed)); err != nil {
		return typed, fmt.Errorf("decoding %s %s: %w", k.GVK.Kind, KeyText(client.ObjectKeyFromObject(obj)), err)
	}
	return typed, nil
}

// AllAs returns objects of a kind as Ts. Only those that are not Ts yet are decoded.
func AllAs[T client.Object](kind *Kind, objects []client.Object) (all []T, err error) {
	for _, obj := range objects {
		if _, ok := obj.(T); !ok {
			obj, err = kind.Decode(obj)
		}
		typed, ok := obj.(T)
		if !ok || err != nil {
			return nil, cmp.Or(err, fmt.Errorf("a list of %s holds a %T", kind.GVK.Kind, obj))
		}
		all = append(all, typed)
	}
	return all, nil
}
