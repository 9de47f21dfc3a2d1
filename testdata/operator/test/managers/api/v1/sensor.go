package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Sensor owns some Secrets, and reads others.
//
// +kubebuilder:object:root=true
// +kube:predicate:everyUpdate=true
// +kube:owns:type=core/v1.Secret
// +kube:reads:type=core/v1.Secret
// +kube:controller:audit=true
type Sensor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Secret has no marker, so only a read subscribes to it.
	Secret string `json:"secret,omitempty"`
}

// SensorList is a list of Sensors.
//
// +kubebuilder:object:root=true
type SensorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Sensor `json:"items"`
}
