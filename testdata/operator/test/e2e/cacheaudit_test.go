package e2e

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/test/cluster"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

func awaitMore(t *testing.T, what string, count *atomic.Int32, than int32) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if got := count.Load(); got <= than {
			return fmt.Errorf("got %d %s, want more than %d", got, what, than)
		}
		return nil
	})
}

func TestAuditTakesASubresourceOfAChildForCovered(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	child(s, narrowed.ServiceAccountOwnsDeployment(), labelledDeployment(s.namespace, "scaled"))
	var reads atomic.Int32
	s.build().runController(narrowed.ServiceAccountController().Audit(func(f narrowed.AuditFinding) { t.Error(f) }), func(ctx context.Context) error {
		defer reads.Add(1)
		return s.client.SubResource("scale").Get(ctx, &appsv1.Deployment{ObjectMeta: named(s.namespace, "scaled")}, &autoscalingv1.Scale{})
	})
	// The findings of one reconcile are in when the next has run.
	for i := range 2 {
		before := reads.Load()
		patch(t, s.owner.DeepCopy(), fmt.Sprintf(`{"metadata":{"labels":{"round":"%d"}}}`, i))
		awaitMore(t, "reads of the scale", &reads, before)
	}
}

func TestAuditSeesADeletionThroughAClientThatCachesUnstructuredObjects(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	s.options.Client.Cache = &client.CacheOptions{Unstructured: true}
	var findings atomic.Int32
	var doomed atomic.Pointer[corev1.ServiceAccount]
	s.build().runController(narrowed.ServiceAccountController().Audit(func(narrowed.AuditFinding) { findings.Add(1) }), func(ctx context.Context) error {
		if obj := doomed.Swap(nil); obj != nil {
			return s.client.Delete(ctx, obj)
		}
		return nil
	})
	for i := range int32(8) {
		time.Sleep(500 * time.Millisecond) // Only the dropped update below may cause the reconcile.
		doomed.Store(create(t, &corev1.ServiceAccount{ObjectMeta: named(s.namespace, fmt.Sprint("doomed", i))}))
		patch(t, s.owner.DeepCopy(), fmt.Sprintf(`{"metadata":{"generateName":"g%d"}}`, i))
		awaitMore(t, "findings", &findings, i)
	}
}
