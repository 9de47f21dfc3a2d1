package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Permit is a kind whose CRD only some clusters have.
//
// +kubebuilder:object:root=true
type Permit struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// PermitList is a list of Permits.
//
// +kubebuilder:object:root=true
type PermitList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Permit `json:"items"`
}
