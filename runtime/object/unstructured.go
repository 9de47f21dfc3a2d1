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
// other as it is. If a value cannot be decoded, the result holds all the others.
func (k *Kind) Decode(obj client.Object) (client.Object, error) {
	loose, ok := obj.(*unstructured.Unstructured)
	if !ok || loose == nil || loose.GroupVersionKind() != k.GVK {
		return obj, nil
	}
	var typed client.Object
	decode := func(value any) error {
		typed = k.Typed().New()
		text, err := json.Marshal(value)
		return cmp.Or(err, json.Unmarshal(text, typed))
	}
	if err := decode(loose.Object); err != nil {
		// Decoding stops at the first value that its own UnmarshalJSON refuses, such as the Duration "1day".
		rest, _ := decodable(loose.Object, decode)
		_ = decode(rest) // The first error is the one to report.
		return typed, fmt.Errorf("decoding %s %s: %w", k.GVK.Kind, KeyText(client.ObjectKeyFromObject(obj)), err)
	}
	return typed, nil
}

// decodable returns value without the parts that decode refuses, and whether decode takes that.
func decodable(value any, decode func(any) error) (_ any, ok bool) {
	if decode(value) == nil {
		return value, true
	}
	switch all := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, part := range all {
			if part, ok := decodable(part, func(part any) error { return decode(map[string]any{key: part}) }); ok {
				kept[key] = part
			}
		}
		value = kept
	case []any:
		kept := []any{}
		for _, part := range all {
			if part, ok := decodable(part, func(part any) error { return decode([]any{part}) }); ok {
				kept = append(kept, part)
			}
		}
		value = kept
	}
	return value, decode(value) == nil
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
