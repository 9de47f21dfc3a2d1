package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kube:hash:for=core/v1.Secret,fields=data

// +kube:predicate:when=!spec.paused
// +kube:normalize
// +kube:owns:type=apps/v1.Deployment,fields=spec
// +kube:owns:type=policy/v1.PodDisruptionBudget,fields=spec
// +kube:owns:type=core/v1.ConfigMap,crossNamespace=true,fields={data,binaryData}
// +kube:owns:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet},fields=status.phase
// +kube:controller:rbac=true,audit=true

// Widget is a replicated server with its settings and a dashboard.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must fit in a label"
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WidgetSpec   `json:"spec"`
	Status WidgetStatus `json:"status,omitempty"`
}

// WidgetSpec is what the user wants.
type WidgetSpec struct {
	// Image is the server's container image.
	// +kubebuilder:validation:MinLength=1
	// +kube:index
	Image string `json:"image"`

	// Replicas is the number of Pods.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`

	// Settings are mounted as files under /etc/widget.
	Settings map[string]string `json:"settings,omitempty"`

	// TLSSecret names a Secret to mount at /etc/tls. The Pods restart when it changes.
	// +kube:ref:type=core/v1.Secret,metadataOnly=true
	TLSSecret string `json:"tlsSecret,omitempty"`

	// Paused stops the operator from changing anything, until the Widget is deleted.
	Paused bool `json:"paused,omitempty"`
}

// WidgetStatus is what the operator last saw.
type WidgetStatus struct {
	// ObservedGeneration is the generation that the children were made from.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// RunningPods counts the Pods in the Running phase.
	RunningPods int32 `json:"runningPods,omitempty"`
}

// WidgetList is a list of Widgets.
//
// +kubebuilder:object:root=true
type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Widget `json:"items"`
}
