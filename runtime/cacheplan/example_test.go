package cacheplan_test

import (
	"context"
	"fmt"

	"github.com/predicategen/predicate-gen/runtime/cacheplan"
	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// A generated ManagerCache returns such a plan.
func ExamplePlan_Adopt() {
	plan := cacheplan.New(cacheplan.Rules{
		Labels:   map[string]string{"managed-by": "shop"},
		Children: []owns.Chain{owns.ChainOf(watches.WidgetOwnsConfigMap())},
	})
	ours := ControlledBy(Widget("ns/a"))
	cluster := FakeCluster(ConfigMap("ns/old", ours), Labelled(ConfigMap("ns/shared", ours), "managed-by", "Helm"), ConfigMap("ns/foreign")).Build()
	fmt.Println(plan.Adopt(context.Background(), cluster, cluster))
	// Output: 1 <nil>
}
