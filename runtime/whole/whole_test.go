package whole_test

import (
	"context"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/whole"
)

var secrets = &object.Kind{GVK: corev1.SchemeGroupVersion.WithKind("Secret"), Namespaced: true, Object: &corev1.Secret{}}

// A reader that has no cache is asked once, for the Go type.
func Example() {
	_, err := whole.Read(context.Background(), secrets, fake.NewFakeClient(), "shop", func(form *object.Kind) ([]client.Object, error) {
		fmt.Printf("%T\n", form.Object)
		return nil, nil
	})
	fmt.Println(err)
	// Output:
	// *v1.Secret
	// <nil>
}

func TestABodyThatIsBehindItsMetadataIsReadAgain(t *testing.T) {
	informers := NewAPIServer(t).StartCache(t)
	Want(t, "the cache runs", informers.WaitForCacheSync(context.Background()), true)
	bodies := []string{"1", "2"}
	found, err := whole.Read(context.Background(), secrets, informers, "ns", func(form *object.Kind) ([]client.Object, error) {
		obj, version := Named(form.New(), "ns/tls"), "2"
		if _, isMetadata := obj.(object.Metadata); !isMetadata {
			version, bodies = bodies[0], bodies[1:]
		}
		obj.SetResourceVersion(version)
		return []client.Object{obj}, nil
	})
	Want(t, "found", Listed(found, err), "ns/tls")
	Want(t, "its version", found[0].GetResourceVersion(), "2")
}
