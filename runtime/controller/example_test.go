package controller_test

import (
	"fmt"
	"time"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

func ExampleController_Watch() {
	widgets := ControllerWith().Watch(watches.WidgetOwnsDeployment(), watches.WidgetRefsSecret())
	// A relation replaces the one from the same marker.
	widgets.Watch(watches.WidgetOwnsDeployment().After(time.Second))
	for _, source := range widgets.Sources(nil) {
		fmt.Println(source)
	}
	// Output:
	// Widget owns Deployment
	// Widget refers to Secret
}
