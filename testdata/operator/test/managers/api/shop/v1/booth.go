package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Booth and all that it relates to are watched as Unstructured.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:predicate:when=!spec.paused
// +kube:owns:type=core/v1.ConfigMap,crossNamespace=true,unstructured=true,fields={data,binaryData}
// +kube:ref:type=core/v1.Secret,path=spec.secret,unstructured=true,fields=data
// +kube:selects:type=core/v1.ServiceAccount,path=spec.selector,unstructured=true
// +kube:namedBy:type=core/v1.Service,path=metadata.labels["shop.example.org/booth"],unstructured=true
// +kube:reads:type=core/v1.LimitRange,unstructured=true
// +kube:index:path=spec.secret
// +kube:controller:unstructured=true,audit=true
type Booth struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitempty"`
}

// BoothList is a list of Booths.
//
// +kubebuilder:object:root=true
type BoothList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Booth `json:"items"`
}
