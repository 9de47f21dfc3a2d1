package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Crate owns kinds whose CRDs the tests install late, or wrongly.
//
// +kubebuilder:object:root=true
// +kube:owns:type=Part
// +kube:controller:audit=true
type Crate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// CrateList is a list of Crates.
//
// +kubebuilder:object:root=true
type CrateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Crate `json:"items"`
}

// Part is a child whose CRD comes after the operator has started.
//
// +kubebuilder:object:root=true
type Part struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// PartList is a list of Parts.
//
// +kubebuilder:object:root=true
type PartList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Part `json:"items"`
}

// Misfit is namespaced here, and cluster-scoped in the CRD that a test installs.
//
// +kubebuilder:object:root=true
// +kube:ref:type=core/v1.Secret,path=metadata.labels["secret"],fields=data
// +kube:controller:audit=true
type Misfit struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// MisfitList is a list of Misfits.
//
// +kubebuilder:object:root=true
type MisfitList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Misfit `json:"items"`
}
