package audit_test

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/audit"
)

type deploymentReconciler struct {
	reconcile.Reconciler
	Client    client.Client
	APIReader client.Reader
}

// The manager and the reconciler are those that an operator has anyway.
var (
	mgr manager.Manager
	r   *deploymentReconciler
)

func Example() {
	a := audit.New(mgr, nil)
	a.Accept(&corev1.Namespace{})
	r.Client, r.APIReader = a.Client(r.Client), a.Reader(r.APIReader)
	err := builder.ControllerManagedBy(mgr).For(&appsv1.Deployment{}).WatchesRawSource(a.Source()).Complete(a.Reconciler(r))
	if err != nil {
		panic(err)
	}
	// Start the manager and run the tests. Then:
	fmt.Println(a.Summary())
}

func ExampleFinding() {
	fmt.Println(audit.Finding{
		Request: types.NamespacedName{Namespace: "shop", Name: "web"},
		Kind:    "Secret", Key: types.NamespacedName{Namespace: "shop", Name: "tls"},
		Paths: []string{"data"}, Effects: []string{"update Deployment shop/web"},
	})
	// Output: Secret shop/tls changed (data), and shop/web was not reconciled. A forced reconcile went on to update Deployment shop/web.
}
