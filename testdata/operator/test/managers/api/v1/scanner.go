package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Scanner is cached in other namespaces than its ConfigMaps.
//
// +kubebuilder:object:root=true
// +kube:owns:type=core/v1.ConfigMap
// +kube:ref:type=core/v1.ConfigMap,path=configMap
// +kube:selects:type=core/v1.ConfigMap,path=selector
// +kube:controller:audit=true
type Scanner struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	ConfigMap string            `json:"configMap,omitempty"`
	Selector  map[string]string `json:"selector,omitempty"`
}

// ScannerList is a list of Scanners.
//
// +kubebuilder:object:root=true
type ScannerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Scanner `json:"items"`
}
