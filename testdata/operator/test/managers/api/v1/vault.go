package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Vault watches only the metadata of its Secrets.
//
// +kubebuilder:object:root=true
// +kube:owns:type=core/v1.Secret,metadataOnly=true
// +kube:ref:type=core/v1.Secret,path=secret,metadataOnly=true
// +kube:selects:type=core/v1.Secret,path=selector,metadataOnly=true
// +kube:reads:type=core/v1.Secret,metadataOnly=true
// +kube:reads:type=Vault
// +kube:controller:audit=true,relations={OwnsSecret,RefsSecret,SelectsSecret}
// +kube:controller:audit=true,name=Reading,relations={ReadsSecret,ReadsVault}
type Vault struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Secret   string            `json:"secret,omitempty"`
	Selector map[string]string `json:"selector,omitempty"`
}

// VaultList is a list of Vaults.
//
// +kubebuilder:object:root=true
type VaultList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Vault `json:"items"`
}
