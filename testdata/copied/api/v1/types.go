// Package v1 has the markers of a small controller, in a module that does not require the runtime.
// So watches/internal holds a copy of the packages that they need.
//
// +groupName=webapp.example.com
// +kubebuilder:object:generate=true
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Widget is a server.
//
// +kubebuilder:object:root=true
// +kube:owns:type=apps/v1.Deployment
// +kube:ref:type=core/v1.Secret,path=spec.tlsSecret
// +kube:controller:rbac=true
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WidgetSpec `json:"spec"`
}

// WidgetSpec is what the user wants.
type WidgetSpec struct {
	Image     string `json:"image"`
	TLSSecret string `json:"tlsSecret,omitempty"`
}

// WidgetList is a list of Widgets.
//
// +kubebuilder:object:root=true
type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Widget `json:"items"`
}
