package controller

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/event"

	v1 "example.com/cases/quickstart/api/v1"
	"example.com/cases/quickstart/api/v1/watches"
)

func Example_predicate() {
	before, now := &v1.Widget{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"example.com/cleanup"}}}, metav1.Now()
	ready, deleted := before.DeepCopy(), before.DeepCopy()
	ready.Status.ReadyReplicas, deleted.DeletionTimestamp = 1, &now
	for _, after := range []*v1.Widget{ready, deleted} {
		fmt.Println(watches.WidgetPredicate().Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}))
	}
	// Output:
	// false
	// true
}

func Example_normalizer() {
	var objectOrTombstone any = toolscache.DeletedFinalStateUnknown{Obj: &v1.Widget{}}
	widget, ok := watches.WidgetNormalizer().Deleted(objectOrTombstone)
	fmt.Println(ok, widget.DeletionTimestamp != nil)
	// Output: true true
}

func Example_ownerIndex() {
	owns, scheme := watches.WidgetOwnsDeployment(), runtime.NewScheme()
	widget := &v1.Widget{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "1"}}
	child := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web-server"}}
	fmt.Println(appsv1.AddToScheme(scheme), owns.SetOwner(widget, child))
	reader := fake.NewClientBuilder().WithScheme(scheme).WithObjects(child).WithIndex(child, owns.IndexName(), owns.IndexFunc()).Build()

	deployments, err := owns.List(context.Background(), reader, widget)
	fmt.Println(deployments[0].Name, err)
	// Output:
	// <nil> <nil>
	// web-server <nil>
}
