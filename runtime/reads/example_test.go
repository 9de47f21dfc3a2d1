package reads_test

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/controller"
)

// The controller is one that +kube:reads:type=core/v1.Secret generates.
func Example() {
	_ = func(ctx context.Context, mgr manager.Manager, pods *controller.Controller[*corev1.Pod]) error {
		observed := pods.Client(mgr.GetClient())
		return pods.Complete(ctx, mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			// From now on, this request is enqueued when the Secret appears, changes or goes.
			err := observed.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: "tls"}, &corev1.Secret{})
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}))
	}
}
