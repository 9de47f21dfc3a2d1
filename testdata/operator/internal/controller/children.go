package controller

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
)

// TLSHashAnnotation holds a hash of the Secret's data in the Pod template, so that new data restarts the Pods.
const TLSHashAnnotation = "example.com/tls-hash"

func (r *WidgetReconciler) applyChildren(ctx context.Context, widget *widgetv1.Widget) error {
	dashboard := client.ObjectKey{Namespace: r.DashboardNamespace, Name: widget.Namespace + "." + widget.Name}
	panel := fmt.Sprintf(`{"title": "Widget %s/%s"}`, widget.Namespace, widget.Name)
	return errors.Join(
		r.applyConfigMap(ctx, widget, client.ObjectKeyFromObject(widget), widget.Spec.Settings),
		r.applyConfigMap(ctx, widget, dashboard, map[string]string{"dashboard.json": panel}),
		r.applyDeployment(ctx, widget),
		r.applyBudget(ctx, widget),
	)
}

func (r *WidgetReconciler) applyConfigMap(ctx context.Context, widget *widgetv1.Widget, key client.ObjectKey, data map[string]string) error {
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	_, err := controllerutil.CreateOrPatch(ctx, r.Client, configMap, func() error {
		configMap.Data = data
		// An ownerReference in the Widget's namespace; a label and an annotation in any other.
		return watches.WidgetOwnsConfigMap().SetOwner(widget, configMap)
	})
	return err
}

func (r *WidgetReconciler) applyBudget(ctx context.Context, widget *widgetv1.Widget) error {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: widget.Namespace, Name: widget.Name}}
	_, err := controllerutil.CreateOrPatch(ctx, r.Client, budget, func() error {
		budget.Spec = policyv1.PodDisruptionBudgetSpec{
			Selector:       &metav1.LabelSelector{MatchLabels: podLabels(widget)},
			MaxUnavailable: new(intstr.FromInt32(1)),
		}
		return watches.WidgetOwnsPodDisruptionBudget().SetOwner(widget, budget)
	})
	return err
}

func (r *WidgetReconciler) applyDeployment(ctx context.Context, widget *widgetv1.Widget) error {
	// Only the metadata of Secrets is cached, so their data comes from the API server.
	secrets, err := watches.WidgetRefsSecret().Get(ctx, r.Client, widget)
	if err != nil {
		return err
	}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: widget.Namespace, Name: widget.Name}}
	_, err = controllerutil.CreateOrPatch(ctx, r.Client, deployment, func() error {
		deployment.Spec.Replicas = widget.Spec.Replicas
		deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: podLabels(widget)}
		template := &deployment.Spec.Template
		template.Labels = labels.Merge(podLabels(widget), watches.ManagerCache().Labels())
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, TLSHashAnnotation, watches.SecretHash().Keyed(r.HashKey).Sum(secrets...))
		setPodSpec(&template.Spec, widget)
		return watches.WidgetOwnsDeployment().SetOwner(widget, deployment)
	})
	return err
}

// setPodSpec keeps the API server's defaults, so that an unchanged Widget needs no patch.
func setPodSpec(pod *corev1.PodSpec, widget *widgetv1.Widget) {
	if len(pod.Containers) == 0 {
		pod.Containers = []corev1.Container{{Name: "server"}}
	}
	server, mode := &pod.Containers[0], new(int32(0o444))
	server.Image = widget.Spec.Image
	server.VolumeMounts = []corev1.VolumeMount{{Name: "settings", MountPath: "/etc/widget"}}
	pod.Volumes = []corev1.Volume{{Name: "settings", VolumeSource: corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: widget.Name}, DefaultMode: mode},
	}}}
	if widget.Spec.TLSSecret != "" {
		server.VolumeMounts = append(server.VolumeMounts, corev1.VolumeMount{Name: "tls", MountPath: "/etc/tls"})
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "tls", VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: widget.Spec.TLSSecret, DefaultMode: mode},
		}})
	}
}

func podLabels(widget *widgetv1.Widget) map[string]string {
	return map[string]string{"example.com/widget": widget.Name}
}
