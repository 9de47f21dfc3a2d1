package cacheplan

import (
	"bytes"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
)

func TestASlimListLacksOnlyTheBulk(t *testing.T) {
	list := &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "next"}, Items: []metav1.PartialObjectMetadata{
		*MetadataOf(Labelled(Secret("ns/a", ControlledBy(Widget("ns/a"))), "app", "web")), *MetadataOf(Secret("ns/bare")),
	}}
	list.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList"))
	list.Items[0].Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: string(make([]byte, 10000)), "kept": "yes"}
	list.Items[0].ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl"}}
	encode := func() []byte {
		encoded, err := runtime.Encode(protobuf.NewSerializer(Scheme, Scheme), list)
		Must(t, err)
		return encoded
	}
	full := encode()
	dropBulk(&list.Items[0])
	slim, err := slimList(bytes.NewReader(full))
	Must(t, err)
	Want(t, "the list", string(slim), string(encode()))

	const afterTheList = 4 // Two empty fields follow it.
	for size := bytes.Index(full, []byte("next")); size < len(full)-afterTheList; size++ {
		if _, err := slimList(bytes.NewReader(full[:size])); err == nil {
			t.Fatalf("the first %d of %d bytes pass for a list", size, len(full))
		}
	}
}

func TestResourceOf(t *testing.T) {
	for path, want := range map[string]string{
		"/api/v1/secrets":                             "/v1, Resource=secrets",
		"/api/v1/namespaces":                          "/v1, Resource=namespaces",
		"/api/v1/namespaces/api/pods":                 "/v1, Resource=pods",
		"/proxy/apis/apps/v1/namespaces/a/daemonsets": "apps/v1, Resource=daemonsets",
		"": "/, Resource=",
	} {
		Want(t, path, resourceOf(path).String(), want)
	}
}
