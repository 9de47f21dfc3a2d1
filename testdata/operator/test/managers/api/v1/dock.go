package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Dock has each relation to a kind whose CRD may be missing.
//
// +kubebuilder:object:root=true
// +kube:owns:type=Crane,optional=true
// +kube:ref:type=Crane,path=crane,optional=true
// +kube:selects:type=Crane,path=selector,optional=true
// +kube:controller:audit=true
type Dock struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Crane    string            `json:"crane,omitempty"`
	Selector map[string]string `json:"selector,omitempty"`
}

// DockList is a list of Docks.
//
// +kubebuilder:object:root=true
type DockList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Dock `json:"items"`
}

// Crane is a kind whose CRD one test installs.
//
// +kubebuilder:object:root=true
type Crane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// CraneList is a list of Cranes.
//
// +kubebuilder:object:root=true
type CraneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Crane `json:"items"`
}
