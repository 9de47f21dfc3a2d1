package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Pump can be paused, or handed to another operator.
//
// +kubebuilder:object:root=true
// +kube:predicate:only=spec.class==ours,when=!spec.paused
// +kube:owns:type=core/v1.ConfigMap
// +kube:ref:type=core/v1.Secret,path=spec.secret
// +kube:controller:audit=true
type Pump struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PumpSpec `json:"spec"`
}

// PumpSpec is what the user wants.
type PumpSpec struct {
	Class  string `json:"class"`
	Paused bool   `json:"paused,omitempty"`
	Secret string `json:"secret,omitempty"`
}

// PumpList is a list of Pumps.
//
// +kubebuilder:object:root=true
type PumpList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Pump `json:"items"`
}
