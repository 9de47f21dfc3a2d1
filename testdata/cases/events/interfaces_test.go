package events_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The output wraps these interfaces by embedding them, so a new method would compile, and go
// past the wrapper unseen. The names are those of controller-runtime v0.25. Older versions have fewer.
func TestAWrappedInterfaceHasNoUnknownMethod(t *testing.T) {
	for wrapped, known := range map[reflect.Type]string{
		reflect.TypeFor[client.Reader](): "Get List",
		reflect.TypeFor[client.Client](): "Get List Apply Create Delete DeleteAllOf Patch Update Status SubResource " +
			"Scheme RESTMapper GroupVersionKindFor IsObjectNamespaced",
		reflect.TypeFor[client.SubResourceWriter](): "Apply Create Patch Update",
		reflect.TypeFor[client.SubResourceClient](): "Get Apply Create Patch Update",
		reflect.TypeFor[cache.Cache]():              "Get List GetInformer GetInformerForKind RemoveInformer Start WaitForCacheSync IndexField",
		reflect.TypeFor[cache.Informer](): "AddEventHandler AddEventHandlerWithResyncPeriod AddEventHandlerWithOptions RemoveEventHandler " +
			"AddIndexers HasSynced HasSyncedChecker IsStopped",
	} {
		for i := range wrapped.NumMethod() {
			if name := wrapped.Method(i).Name; !slices.Contains(strings.Fields(known), name) {
				t.Errorf("%s has gained the method %s; see whether the wrappers must handle it, and then list it here", wrapped, name)
			}
		}
	}
}
