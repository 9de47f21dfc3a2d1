package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Chain is cluster-scoped.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kube:owns:type=core/v1.ConfigMap,record=true
// +kube:ref:type=core/v1.Secret,path=spec.secret,fixedNamespace=true
// +kube:controller
type Chain struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitempty"`
}

// ChainList is a list of Chains.
//
// +kubebuilder:object:root=true
type ChainList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Chain `json:"items"`
}
