package selects_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/selects"
)

func ExampleSelection_Selects() {
	pods := selects.New(selects.Rules[*corev1.Service, *corev1.Pod]{
		Referrer: &object.Kind{Namespaced: true, Object: &corev1.Service{}},
		Target:   filter.Rules[*corev1.Pod]{Kind: &object.Kind{Namespaced: true, Object: &corev1.Pod{}}},
		Parts: []selects.Part[*corev1.Service]{{Selectors: func(service *corev1.Service) []metav1.LabelSelector {
			return selects.AppendLabelMap(nil, service.Spec.Selector)
		}}},
	})
	web := map[string]string{"app": "web"}
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}, Spec: corev1.ServiceSpec{Selector: web}}
	for _, namespace := range []string{"shop", "other"} {
		fmt.Println(namespace, pods.Selects(service, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: web}}))
	}
	// Output:
	// shop true
	// other false
}
