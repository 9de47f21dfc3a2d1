package events

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Issuer is a cluster-scoped referrer and target.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type Issuer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kube:ref:type=core/v1.Secret
	Key corev1.SecretReference `json:"key,omitempty"`
	// +kube:ref:type=Issuer
	Parent string `json:"parent,omitempty"`
}

// IssuerList is a list of Issuer objects.
//
// +kubebuilder:object:root=true
type IssuerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Issuer `json:"items"`
}
