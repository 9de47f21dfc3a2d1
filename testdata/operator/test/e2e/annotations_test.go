package e2e

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TestAnnotationsRaiseADeploymentsGeneration shows why * leaves the generation out when they are ignored.
func TestAnnotationsRaiseADeploymentsGeneration(t *testing.T) {
	t.Parallel()
	meta, labels := named(kube.Namespace(t), "web"), map[string]string{"app": "web"}
	selector, template := &metav1.LabelSelector{MatchLabels: labels}, corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web"}}},
	}
	deployment := create(t, &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Selector: selector, Template: template}})
	daemonSet := create(t, &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: selector, Template: template}})

	patch(t, deployment, `{"metadata":{"labels":{"a":"b"}}}`)
	wantEqual(t, "a Deployment's generation after a label", deployment.Generation, 1)
	patch(t, deployment, `{"metadata":{"annotations":{"a":"b"}}}`)
	wantEqual(t, "a Deployment's generation after an annotation", deployment.Generation, 2)
	patch(t, daemonSet, `{"metadata":{"annotations":{"a":"b"}}}`)
	wantEqual(t, "a DaemonSet's generation after an annotation", daemonSet.Generation, 1)
}
