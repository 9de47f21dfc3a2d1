package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Depot has one relation of each sort, for objects in another cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:owns:type=core/v1.ConfigMap,record=true,fields={data,binaryData}
// +kube:owns:type=core/v1.Namespace,record=true
// +kube:owns:type=Depot,record=true
// +kube:owns:type=core/v1.Service,via=core/v1.ConfigMap,record=true
// +kube:ref:type=core/v1.Secret,path=spec.secret
// +kube:selects:type=core/v1.ServiceAccount,path=spec.selector
// +kube:namedBy:type=core/v1.LimitRange,path=metadata.labels["shop.example.org/depot"]
// +kube:reads:type=core/v1.ResourceQuota
// +kube:ref:type=Permit,path=spec.secret,optional=true
// +kube:controller:audit=true
type Depot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitempty"`
}

// DepotList is a list of Depots.
//
// +kubebuilder:object:root=true
type DepotList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Depot `json:"items"`
}
