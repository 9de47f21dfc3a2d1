package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rack has a relation of each kind that a large operator needs.
//
// +kubebuilder:object:root=true
// +kube:predicate:everyUpdate=true
// +kube:owns:type=Addon,optional=true,everyUpdate=true
// +kube:owns:type=core/v1.ConfigMap,everyUpdate=true
// +kube:ref:type=Machine,path=machine,predicate=Done
// +kube:ref:type=core/v1.Secret,path=secret,fields=data
// +kube:ref:type=Addon,path=machine,optional=true,everyUpdate=true
// +kube:controller:audit=true
type Rack struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Machine string `json:"machine,omitempty"`
	Secret  string `json:"secret,omitempty"`
}

// RackList is a list of Racks.
//
// +kubebuilder:object:root=true
type RackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Rack `json:"items"`
}

// Addon is a child whose CRD may never be installed.
//
// +kubebuilder:object:root=true
type Addon struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// AddonList is a list of Addons.
//
// +kubebuilder:object:root=true
type AddonList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Addon `json:"items"`
}
