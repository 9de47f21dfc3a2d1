package ref_test

import (
	"fmt"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

// WidgetRefsSecret is what +kube:ref:type=core/v1.Secret,path=spec.secret generates.
func ExampleReference_Targets() {
	widget := Widget("ns/a")
	widget.Spec.Secret = "tls"
	fmt.Println(watches.WidgetRefsSecret().Targets(widget))

	widget.Spec.Secret = "other/tls"
	fmt.Println(watches.WidgetRefsSecret().Targets(widget))
	// Output:
	// [ns/tls]
	// []
}
