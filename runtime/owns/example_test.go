package owns_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

// WidgetOwnsConfigMap is what +kube:owns:type=core/v1.ConfigMap generates.
func ExampleOwnership() {
	configs, widget := watches.WidgetOwnsConfigMap(), Widget("ns/a")
	cluster := FakeCluster(ConfigMap("ns/settings", ControlledBy(widget)), ConfigMap("ns/other")).
		WithIndex(&corev1.ConfigMap{}, configs.IndexName(), configs.IndexFunc()).Build()
	fmt.Println(Listed(configs.List(context.Background(), cluster, widget)))
	// Output: ns/settings
}
