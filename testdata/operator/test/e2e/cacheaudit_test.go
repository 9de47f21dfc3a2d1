package e2e

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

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
	var findings journal
	s.build().runController(narrowed.ServiceAccountController().Audit(func(f narrowed.AuditFinding) { findings.add("", f.Kind) }), func(ctx context.Context) error {
		// The List is never covered, and so shows that Audit has looked.
		return errors.Join(s.client.SubResource("scale").Get(ctx, &appsv1.Deployment{ObjectMeta: named(s.namespace, "scaled")}, &autoscalingv1.Scale{}),
			s.client.List(ctx, &corev1.ResourceQuotaList{}, client.InNamespace(s.namespace)))
	})
	findings.await(t, "", "ResourceQuota")
	wantNoLine(t, &findings, "", "Deployment")
}

func TestAuditSeesADeletionThroughAClientThatCachesUnstructuredObjects(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	s.options.Client.Cache = &client.CacheOptions{Unstructured: true}
	var findings atomic.Int32
	doomed := create(t, &corev1.ServiceAccount{ObjectMeta: named(s.namespace, "doomed")})
	s.build().runController(narrowed.ServiceAccountController().Audit(func(narrowed.AuditFinding) { findings.Add(1) }), func(ctx context.Context) error {
		owner := &corev1.ServiceAccount{}
		if err := s.client.Get(ctx, client.ObjectKeyFromObject(s.owner), owner); err != nil || owner.GenerateName == "" {
			return err
		}
		return client.IgnoreNotFound(s.client.Delete(ctx, doomed))
	})
	patch(t, s.owner.DeepCopy(), `{"metadata":{"generateName":"dropped"}}`)
	awaitMore(t, "findings", &findings, 0)
}
