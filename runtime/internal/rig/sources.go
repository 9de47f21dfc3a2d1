package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Requests is a queue that keeps every request, duplicates too.
type Requests struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	mu   sync.Mutex
	keys []string
}

// Add implements the queue.
func (q *Requests) Add(request reconcile.Request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.keys = append(q.keys, strings.TrimPrefix(request.String(), "/"))
}

// AddAfter adds the delay to the name of the request.
func (q *Requests) AddAfter(request reconcile.Request, delay time.Duration) {
	request.Name += "+" + delay.String()
	q.Add(request)
}

// Take empties the queue, and spells what it held in sorted order.
func (q *Requests) Take() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	keys := q.keys
	q.keys = nil
	slices.Sort(keys)
	return strings.Join(keys, " ")
}

// Await waits for as many requests as keys names, and requires that they are those.
func (q *Requests) Await(t testing.TB, what, keys string) {
	t.Helper()
	Eventually(t, what+" to queue "+keys, func() bool {
		q.mu.Lock()
		defer q.mu.Unlock()
		return len(q.keys) >= len(strings.Fields(keys))
	})
	Want(t, what, q.Take(), keys)
}

// AwaitAll waits until each key has been enqueued, whatever else has.
func (q *Requests) AwaitAll(t *testing.T, keys ...string) {
	t.Helper()
	missing := map[string]bool{}
	for _, key := range keys {
		missing[key] = true
	}
	Eventually(t, fmt.Sprintf("%d keys, such as %s", len(keys), keys[0]), func() bool {
		for _, key := range strings.Fields(q.Take()) {
			delete(missing, key)
		}
		return len(missing) == 0
	})
}

// InOrder spells what the queue holds, and leaves it there.
func (q *Requests) InOrder() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return strings.Join(q.keys, " ")
}

// Start starts src until the test ends.
func Start(t *testing.T, src source.SyncingSource) *Requests {
	t.Helper()
	running, stop := context.WithCancel(context.Background())
	t.Cleanup(stop)
	queue := &Requests{}
	Must(t, src.Start(running, queue))
	return queue
}

// WaitForSync waits for src, up to a limit.
func WaitForSync(src source.SyncingSource, limit time.Duration) error {
	limited, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return src.WaitForSync(limited)
}

// StartSynced is Start, and waits for src.
func StartSynced(t *testing.T, src source.SyncingSource) *Requests {
	t.Helper()
	queue := Start(t, src)
	Must(t, WaitForSync(src, time.Minute))
	return queue
}

// AwaitCached waits until reader has obj, or lacks it.
func AwaitCached(t *testing.T, reader client.Reader, obj client.Object, cached bool) {
	t.Helper()
	Eventually(t, "the cache", func() bool {
		return (reader.Get(context.Background(), client.ObjectKeyFromObject(obj), CopyOf(obj)) == nil) == cached
	})
}

// Except drops the events of one name.
func Except(name string) predicate.Predicate {
	return predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetName() != name })
}

// ToLabel returns a mapping's function that wakes the names in a label, and fails for as long as outage is set.
func ToLabel[T client.Object](outage *atomic.Bool) func(context.Context, client.Reader, T) ([]types.NamespacedName, error) {
	return func(_ context.Context, _ client.Reader, obj T) (keys []types.NamespacedName, _ error) {
		if outage.Load() {
			return []types.NamespacedName{{Name: "beside-the-error"}}, errors.New("out of order")
		}
		for _, name := range strings.Split(obj.GetLabels()["to"], ".") {
			keys = append(keys, types.NamespacedName{Name: name})
		}
		return keys, nil
	}
}
