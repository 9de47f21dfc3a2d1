//go:build !oldruntime

package managers

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"github.com/predicategen/predicate-gen/runtime/audit"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1024
}

// BenchmarkAuditMemory measures the heap that Audit adds to a controller of 100 Pumps, each of which reads one Secret.
// The foreign Secrets are in the same namespace, and are created while Audit watches. The peer is an informer of Secrets.
func BenchmarkAuditMemory(b *testing.B) {
	s := newSite(b, kube.Config)
	addSecrets := func(prefix string, from, to int) {
		workqueue.ParallelizeUntil(b.Context(), 16, to-from, func(i int) {
			secret := &corev1.Secret{ObjectMeta: s.meta(fmt.Sprint(prefix, from+i)), Data: map[string][]byte{"key": make([]byte, 1024)}}
			if err := kube.Client.Create(b.Context(), secret); err != nil {
				b.Error(err)
			}
		})
	}
	const pumps = 100
	addSecrets("p", 0, pumps)
	for i := range pumps {
		create(b, &plantv1.Pump{ObjectMeta: s.meta(fmt.Sprint("p", i))})
	}
	// The manager's own informer and connections are there before Audit is.
	s.run()
	cluster.Eventually(b, func() error { return s.GetClient().List(b.Context(), &plantv1.PumpList{}) })
	must(b, s.GetAPIReader().Get(b.Context(), client.ObjectKey{Namespace: s.namespace, Name: "p0"}, &corev1.Secret{}))
	without := liveHeap()

	a := audit.New(s.Manager, nil)
	c, live := a.Client(s.GetClient()), a.Reader(s.GetAPIReader())
	must(b, ctrl.NewControllerManagedBy(s.Manager).For(&plantv1.Pump{}).WatchesRawSource(a.Source()).Complete(a.Reconciler(
		reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			if err := c.Get(ctx, request.NamespacedName, &plantv1.Pump{}); err != nil {
				return ctrl.Result{}, err
			}
			return ctrl.Result{}, live.Get(ctx, request.NamespacedName, &corev1.Secret{})
		}))))
	awaitSummary(b, a.Summary, fmt.Sprint("read by name: ", pumps))

	created := 0
	for round, foreign := range []int{0, 5000, 50000} {
		addSecrets("foreign", created, foreign)
		created = foreign
		// Once Audit has judged this change, it has heard of every foreign Secret.
		patch(b, &corev1.Secret{ObjectMeta: s.meta(fmt.Sprint("p", round))}, `{"stringData":{"key":"other"}}`)
		awaitSummary(b, a.Summary, fmt.Sprint(round+1, " Silent"))
		b.ReportMetric(liveHeap()-without, fmt.Sprint("audit-KiB/", foreign))
	}

	without = liveHeap()
	peer, err := cache.New(kube.Config, cache.Options{DefaultNamespaces: map[string]cache.Config{s.namespace: {}}})
	must(b, err, s.Add(peer))
	cluster.Eventually(b, func() error {
		return peer.Get(b.Context(), client.ObjectKey{Namespace: s.namespace, Name: "p0"}, &corev1.Secret{})
	})
	b.ReportMetric(liveHeap()-without, fmt.Sprint("informer-KiB/", created))
	b.ReportMetric(0, "ns/op")
}
