package cacheplan

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
)

func TestPackingLosesNothing(t *testing.T) {
	full := MetadataOf(Terminating(Secret("ns/a", ControlledBy(Widget("ns/a")), SharedBy(Widget("ns/b"))), "first", "second"))
	full.GenerateName, full.SelfLink, full.Annotations = "a-", "/a", map[string]string{"any": "=,\x00", omittedKey: omittedValue} //nolint:staticcheck // pack must keep SelfLink.
	full.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl"}}
	for _, set := range []labels.Set{nil, {"app": "web"}, {"app": "", "example.com/app": "web"}, {"illegal": "app=web,app=web"}} {
		for _, want := range []*metav1.PartialObjectMetadata{full, MetadataOf(Secret("ns/bare"))} {
			want.Labels = set
			held := want.DeepCopy()
			pack(held, want.TypeMeta)
			pack(held, want.TypeMeta)
			WantSame(t, unpack(held), want)
			for _, text := range []string{"", "app", "!app", "app=web", "app=", "app!=web", "example.com/app in (web,db)"} {
				selector, err := labels.Parse(text)
				Must(t, err)
				Want(t, text+" of "+set.String(), matches(selector, held), selector.Matches(set))
			}
		}
	}
}
