package ref_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

func TestAReferrerWithAValueOfTheWrongTypeStillNamesItsTarget(t *testing.T) {
	referrer := &unstructured.Unstructured{}
	Must(t, referrer.UnmarshalJSON([]byte(`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"namespace":"ns"},"spec":{"size":"large","secret":"tls"}}`)))
	Want(t, "keys", fmt.Sprint(watches.WidgetRefsSecret().IndexFunc()(referrer)), "[ns/tls]")
	referrer.SetKind("Other")
	Want(t, "keys of another kind", fmt.Sprint(watches.WidgetRefsSecret().IndexFunc()(referrer)), "[]")
}
