package relation_test

import (
	"context"
	"fmt"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

// WidgetRefsSecret is what +kube:ref:type=core/v1.Secret,path=spec.secret generates.
func Example_mapFunc() {
	secrets := watches.WidgetRefsSecret()
	cluster := FakeCluster(Naming("ns/a", "tls"), Naming("ns/b", "other")).
		WithIndex(&testapi.Widget{}, secrets.IndexName(), secrets.IndexFunc()).Build()
	fmt.Println(secrets.MapFunc(cluster)(context.Background(), Secret("ns/tls")))
	// Output: [ns/a]
}
