package events_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"example.com/cases/recipes/api"
	"example.com/cases/recipes/api/watches"
)

func Example_predicate() {
	before := &api.App{Spec: api.AppSpec{Image: "nginx:1.27"}}
	edited, ready := before.DeepCopy(), before.DeepCopy()
	edited.Spec.Image = "nginx:1.28"
	ready.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: "True"}}

	p := watches.AppPredicate().Observe(func(d watches.Decision[*api.App]) {
		fmt.Println(d.Event, d.Passed, d.Reason, d.Paths)
	})
	p.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: edited})
	p.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: ready})
	p.Delete(event.DeleteEvent{Object: ready})
	// Output:
	// update true changed [spec.image]
	// update false unchanged []
	// delete true deletion []
}

func Example_normalizer() {
	cached := &api.App{ObjectMeta: metav1.ObjectMeta{Generation: 3}}
	app, ok := watches.AppNormalizer().Deleted(toolscache.DeletedFinalStateUnknown{Obj: cached})
	fmt.Println(ok, app.DeletionTimestamp != nil, app.Generation, cached.Generation)
	// Output: true true 4 3
}

func Example_ownership() {
	app := &api.App{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "1"}}
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "settings"}}
	owns := watches.AppOwnsConfigMap()
	if err := owns.SetOwner(app, settings); err != nil {
		panic(err)
	}
	reader := fake.NewClientBuilder().WithObjects(settings).
		WithIndex(&corev1.ConfigMap{}, owns.IndexName(), owns.IndexFunc()).Build()

	children, err := owns.List(context.Background(), reader, app)
	fmt.Println(children[0].Name, err)
	// Output: settings <nil>
}

func Example_reference() {
	app := &api.App{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}, Spec: api.AppSpec{TLSSecret: "tls"}}
	fmt.Println(watches.AppRefsSecret().Targets(app))
	// Output: [shop/tls]
}

func Example_index() {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-0"}, Spec: corev1.PodSpec{NodeName: "node-a"}}
	index := watches.PodByNodeName()
	reader := fake.NewClientBuilder().WithObjects(pod).
		WithIndex(&corev1.Pod{}, index.IndexName(), index.IndexFunc()).Build()

	pods, err := index.List(context.Background(), reader, "node-a")
	fmt.Println(index.Keys(pod), pods[0].Name, err)
	// Output: [node-a] web-0 <nil>
}
