package recipe

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

func TestUpdateSpecRepairsAHandEdit(t *testing.T) {
	ctx, requests := context.Background(), 0
	live := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	server := fake.NewClientBuilder().WithObjects(live).WithInterceptorFuncs(interceptor.Funcs{
		Update: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.UpdateOption) error {
			requests++
			obj.(*appsv1.Deployment).Spec.Strategy.Type = appsv1.RollingUpdateDeploymentStrategyType // A default.
			return c.Update(ctx, obj, opts...)
		},
	}).Build()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	reconcile := func(when string, seconds int32, wantRequests bool) {
		t.Helper()
		requests = 0
		must(server.Get(ctx, client.ObjectKeyFromObject(live), live))
		must(UpdateSpec(ctx, server, live, &appsv1.DeploymentSpec{MinReadySeconds: seconds}))
		must(server.Get(ctx, client.ObjectKeyFromObject(live), live))
		if live.Spec.MinReadySeconds != seconds || requests > 0 != wantRequests {
			t.Errorf("%s: minReadySeconds is %d after %d requests", when, live.Spec.MinReadySeconds, requests)
		}
	}

	reconcile("at first", 5, true)
	reconcile("with no change", 5, false)
	live.Spec.MinReadySeconds = 9
	must(server.Update(ctx, live))
	reconcile("after a hand edit", 5, true)
	reconcile("after the repair", 5, false)
	reconcile("with another wish", 6, true)
}
