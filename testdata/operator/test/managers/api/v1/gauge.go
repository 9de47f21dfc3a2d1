package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Gauge shows the state of its child in its status.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:predicate
// +kube:owns:type=core/v1.ConfigMap
// +kube:controller:audit=true
type Gauge struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status GaugeStatus `json:"status,omitempty"`
}

// GaugeStatus is what a reconcile last saw.
type GaugeStatus struct {
	State string `json:"state,omitempty"`
	// Previous is the state before this one.
	Previous string            `json:"previous,omitempty"`
	LastSeen *metav1.MicroTime `json:"lastSeen,omitempty"`
}

// GaugeList is a list of Gauges.
//
// +kubebuilder:object:root=true
type GaugeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Gauge `json:"items"`
}
