// Package v1 is the API of the README and of docs/getting-started.md.
//
// +groupName=webapp.example.com
// +kubebuilder:object:generate=true
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Widget is a server.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:predicate
// +kube:normalize
// +kube:owns:type=apps/v1.Deployment
// +kube:ref:type=core/v1.Secret,path=spec.tlsSecret
// +kube:controller:rbac=true
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WidgetSpec   `json:"spec"`
	Status WidgetStatus `json:"status,omitempty"`
}

// WidgetStatus is what the operator has seen.
type WidgetStatus struct {
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
}

// WidgetSpec is what the user wants.
type WidgetSpec struct {
	// +kube:index
	Image     string `json:"image"`
	TLSSecret string `json:"tlsSecret,omitempty"`
	// +kube:ignore
	Description string `json:"description,omitempty"`
}

// WidgetList is a list of Widgets.
//
// +kubebuilder:object:root=true
type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Widget `json:"items"`
}
