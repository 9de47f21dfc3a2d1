package selections_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"example.com/cases/selections/api"
	"example.com/cases/selections/api/watches"
)

// bytesAllocated returns what a call allocates. It takes the least of several, since other goroutines count too.
func bytesAllocated(call func()) uint64 {
	least := uint64(math.MaxUint64)
	for range 20 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		call()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	return least
}

func TestAnEventAllocatesTheSameAmongAnyNumberOfSelectors(t *testing.T) {
	selection := watches.MonitorSelectsPod()
	among := func(count int) uint64 {
		monitors := make([]*api.Monitor, count)
		for i := range monitors {
			monitors[i] = monitor(fmt.Sprint("ns/m", i), "app", "shared", "instance", fmt.Sprint("i", i))
		}
		h := selection.Handler(cacheWith(t, selection, monitors, cache.Options{}))
		target := pod("ns/p", "app", "shared", "instance", "i7")
		return bytesAllocated(func() {
			queue := &recordingQueue{}
			h.Create(ctx, event.CreateEvent{Object: target}, queue)
			want(t, "requests", queue.String(), "ns/m7")
		})
	}
	if few, many := among(100), among(10000); many > few+few/10 {
		t.Errorf("an event allocates %d bytes among 100 selectors, and %d among 10,000", few, many)
	}
}

func TestAnUpdateThatKeepsTheLabelsCostsOneLookup(t *testing.T) {
	selection, labels := watches.MonitorSelectsPod(), []string{"app", "shop", "tier", "web"}
	informers := cacheWith(t, selection, []*api.Monitor{monitor("ns/m", labels...), monitor("ns/other", "app", "blog")}, cache.Options{})

	created, queue := &countingReader{Reader: informers}, &recordingQueue{}
	selection.Handler(created).Create(ctx, event.CreateEvent{Object: pod("ns/p", labels...)}, queue)
	want(t, "the requests of a create", queue.String(), "ns/m")
	if created.lists == 0 {
		t.Fatal("the reader saw no List, so it cannot count lookups")
	}

	updated, after := &countingReader{Reader: informers}, pod("ns/p", labels...)
	after.Status.PodIP = "192.0.2.1"
	want(t, "the requests of an update", woken(selection.Handler(updated), pod("ns/p", labels...), after), "ns/m")
	want(t, "the Lists of an update", updated.lists, created.lists)
}
