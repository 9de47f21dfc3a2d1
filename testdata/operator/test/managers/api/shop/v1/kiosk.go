package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Kiosk has two controllers, and a Secret in the operator's namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:predicate:fields=spec
// +kube:predicate:name=Notes,fields=metadata.annotations
// +kube:namedBy:type=core/v1.ServiceAccount,path=metadata.labels["shop.example.org/kiosk"]
// +kube:namedBy:type=core/v1.ConfigMap,name=Notice,path=data["kiosk"],crossNamespace=true,when=!data["draft"]?,fields=data["text"]
// +kube:namedBy:type=core/v1.Service,path=metadata.annotations["shop.example.org/kiosk"],metadataOnly=true
// +kube:owns:type=core/v1.ConfigMap,record=true
// +kube:ref:type=core/v1.Secret,path=spec.secret,fixedNamespace=true
// +kube:controller:rbac=true
// +kube:controller:name=Notes,predicate=Notes,relations=NamedByServiceAccount
type Kiosk struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec,omitempty"`
	Status Status `json:"status,omitempty"`
}

// KioskList is a list of Kiosks.
//
// +kubebuilder:object:root=true
type KioskList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Kiosk `json:"items"`
}
