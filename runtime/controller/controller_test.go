package controller_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/source"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

var ctx = context.Background()

type passesEveryUpdate struct {
	watches.Predicate[*testapi.Widget]
}

func (passesEveryUpdate) Update(event.UpdateEvent) bool { return true }

func TestAPredicateThatEmbedsOursKeepsItsOwnMethods(t *testing.T) {
	s := NewAPIServer(t, Widget("ns/a"))
	count := RunController(t, s, ControllerWith().WithPredicate(passesEveryUpdate{watches.WidgetPredicate()}), func(context.Context, client.Client) error { return nil })
	s.Send(watch.Modified, Widget("ns/a"))
	Eventually(t, "a reconcile for the update", func() bool { return count.Load() == 2 })
}

func TestWatchReplacesAndWithoutRemoves(t *testing.T) {
	informers := NewAPIServer(t, Naming("ns/a", "tls"), Secret("ns/tls")).StartCache(t)
	all := len(watches.WidgetController().Sources(informers))
	mapping := watches.NewMapping(Pod(""), ToLabel[*corev1.Pod](&atomic.Bool{}))
	other := watches.NewMapping(Pod(""), ToLabel[*corev1.Pod](&atomic.Bool{}))
	sources := watches.WidgetController().
		Watch(watches.WidgetRefsSecret().After(time.Hour), mapping, other, mapping.After(time.Hour), nil).
		Without(watches.WidgetOwnsPod().After(time.Hour), other, other, nil).Sources(informers)

	Want(t, "sources", len(sources), all)
	Want(t, "the last two", fmt.Sprint(sources[all-2:]), "[Widget refers to Secret Mapping of Pod]")
	StartSynced(t, sources[all-2].(source.SyncingSource)).Await(t, "the replacement", "ns/a+1h0m0s")
}

func TestARelationOfAnotherKindIsRefused(t *testing.T) {
	sources := watches.WidgetController().Watch(watches.FleetOwnsPod()).Sources(NewAPIServer(t).StartCache(t))
	WantError(t, sources[len(sources)-1].Start(ctx, &Requests{}), "it wakes each *testapi.Fleet, and this is a controller of *testapi.Widget")
}

func TestWatchKeepsOneRelationForEachCache(t *testing.T) {
	local := NewAPIServer(t, Naming("ns/local", "local"), Naming("ns/east", "east"), Naming("ns/west", "west"), Secret("ns/local")).StartCache(t)
	secrets := watches.WidgetRefsSecret()
	east, west := secrets.In(NewAPIServer(t, Secret("ns/east")).StartCache(t)), secrets.In(NewAPIServer(t, Secret("ns/west")).StartCache(t))
	// A struct that holds a slice makes == panic.
	odd := secrets.In(struct {
		cache.Cache
		_ []int
	}{Cache: local})
	for name, test := range map[string]struct {
		controller WidgetController
		want       string
	}{
		"in place of the marker's":       {ControllerOfSecrets().Watch(east), "ns/east"},
		"two caches":                     {ControllerOfSecrets().Watch(east, west), "ns/east ns/west"},
		"a later one for the same cache": {ControllerOfSecrets().Watch(east, west).Watch(east.After(time.Hour)), "ns/east+1h0m0s ns/west"},
		"a later one without In":         {ControllerOfSecrets().Watch(east).Watch(secrets.After(time.Hour)), "ns/east ns/local+1h0m0s"},
		"without one cache":              {ControllerOfSecrets().Watch(secrets, east, west).Without(east), "ns/local ns/west"},
		"without any":                    {ControllerOfSecrets().Watch(secrets, east, west).Without(secrets), ""},
		"without the marker's":           {ControllerOfSecrets().Without(east), ""},
		"a cache that has no ==":         {ControllerOfSecrets().Watch(east, odd), "ns/east ns/local"},
	} {
		t.Run(name, func(t *testing.T) {
			queue := &Requests{}
			for _, each := range test.controller.Sources(local) {
				running, stop := context.WithCancel(ctx)
				t.Cleanup(stop)
				Must(t, each.Start(running, queue))
				if syncing, ok := each.(source.SyncingSource); ok {
					Must(t, WaitForSync(syncing, time.Minute))
				}
			}
			queue.Await(t, "the first lists", test.want)
		})
	}
}
