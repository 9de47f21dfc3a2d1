package selections_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache/informertest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"example.com/cases/selections/api/watches"
)

type countingQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	added int
}

func (q *countingQueue) Add(reconcile.Request) { q.added++ }

// emptyReader finds everything, and leaves it empty.
type emptyReader struct{}

func (emptyReader) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return nil
}

func (emptyReader) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return nil
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// subscribe has some Monitors make one read each, and returns the bytes that each subscription holds.
// send delivers the update of a Secret, from the informer to the queue, and returns the requests so far.
func subscribe(b *testing.B, count int, read func(context.Context, client.Reader, string) error) (send func(before, after *corev1.Secret) int, bytes float64) {
	monitors := watches.MonitorController().Without(watches.MonitorSelectsPod(), watches.MonitorSelectsNode(), watches.MonitorRefsProfile())
	reader := monitors.Reader(emptyReader{})
	reconciler := monitors.WithCauses(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, read(ctx, reader, request.Name)
	}))
	informers, queue := &informertest.FakeInformers{Scheme: scheme}, &countingQueue{}
	secrets, err := informers.FakeInformerFor(ctx, &corev1.Secret{})
	must(b, err)
	running, stop := context.WithCancel(ctx)
	b.Cleanup(stop)
	watch := monitors.Sources(informers)[0].(source.SyncingSource)
	must(b, watch.Start(running, queue))
	must(b, watch.WaitForSync(running))

	start := liveBytes()
	for i := range count {
		_, err := reconciler.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: "ns", Name: fmt.Sprint("m", i)}})
		must(b, err)
	}
	return func(before, after *corev1.Secret) int {
		secrets.Update(before, after)
		return queue.added
	}, (liveBytes() - start) / float64(count)
}

// BenchmarkReads delivers an update that wakes one request, among 1,000 subscriptions and among 100,000.
func BenchmarkReads(b *testing.B) {
	for _, shape := range []struct {
		name string
		read func(ctx context.Context, reader client.Reader, name string) error
	}{
		{"Get", func(ctx context.Context, reader client.Reader, name string) error {
			return reader.Get(ctx, client.ObjectKey{Namespace: "ns", Name: name}, &corev1.Secret{})
		}},
		{"List by a shared label and its own", func(ctx context.Context, reader client.Reader, name string) error {
			return reader.List(ctx, &corev1.SecretList{}, client.InNamespace("ns"), client.MatchingLabels{"app": "shop", "monitor": name})
		}},
	} {
		const few, many = 1000, 100000
		amongFew, _ := subscribe(b, few, shape.read)
		amongMany, bytes := subscribe(b, many, shape.read)
		// Each side has its events spread over 1,000 of its Secrets.
		var updates [2][few][2]*corev1.Secret
		for side, stride := range []int{1, many / few} {
			for i := range few {
				name := fmt.Sprint("m", i*stride)
				before, after := &corev1.Secret{ObjectMeta: labelled("ns/"+name, "app", "shop", "monitor", name)}, &corev1.Secret{Data: map[string][]byte{"key": nil}}
				after.ObjectMeta = before.ObjectMeta
				updateOf(before, after)
				updates[side][i] = [2]*corev1.Secret{before, after}
			}
		}
		rounds := 0
		b.Run(shape.name, func(b *testing.B) {
			// The two take turns, so that the machine's load falls on both alike.
			var spent [2]time.Duration
			for range b.N {
				rounds++
				for side, send := range []func(before, after *corev1.Secret) int{amongFew, amongMany} {
					start, requests := time.Now(), 0
					for _, update := range &updates[side] {
						requests = send(update[0], update[1])
					}
					spent[side] += time.Since(start)
					want(b, "requests", requests, rounds*few)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(spent[0])/float64(b.N*few), "among-1k-ns")
			b.ReportMetric(float64(spent[1])/float64(b.N*few), "among-100k-ns")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "100k/1k")
			b.ReportMetric(bytes, "B/subscription")
		})
	}
}
