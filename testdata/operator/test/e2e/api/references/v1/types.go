// Package v1 holds a type whose references are more than a name.
//
// +kubebuilder:object:generate=true
// +groupName=references.example.com
package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// CAAnnotation names a Secret as namespace/name.
const CAAnnotation = "example.com/ca"

// Site names Secrets and a GitRepository.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:controller
// +kube:ref:type=core/v1.Secret,fields=data,path=metadata.annotations[$CAAnnotation],crossNamespace=true
// +kube:ref:type=core/v1.Secret,fields=data,path=spec.tls.secretName
// +kube:ref:type=core/v1.Secret,fields=data,path=metadata.name,when={spec.tls?,!spec.tls.secretName}
type Site struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   SiteSpec   `json:"spec,omitempty"`
	Status SiteStatus `json:"status,omitempty"`
}

// SiteSpec is a Site's desired state.
type SiteSpec struct {
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kube:ref:type=core/v1.Secret,fields=data
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// +kube:ref:type=GitRepository,anyGroup=true
	Source *SourceReference `json:"source,omitempty"`

	TLS *TLS `json:"tls,omitempty"`

	// +kube:ref:type=core/v1.Secret,fields=data,when=status.published
	Token string `json:"token,omitempty"`
}

// SiteStatus is a Site's observed state.
type SiteStatus struct {
	Published bool `json:"published,omitempty"`
}

// TLS names a Secret, which has the Site's own name by default.
type TLS struct {
	SecretName string `json:"secretName,omitempty"`
}

// SourceReference names an object of any kind.
type SourceReference struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

// SiteList is a list of Sites.
//
// +kubebuilder:object:root=true
type SiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Site `json:"items"`
}

// GitRepository is a source of Sites.
//
// +kubebuilder:object:root=true
type GitRepository struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// GitRepositoryList is a list of GitRepositories.
//
// +kubebuilder:object:root=true
type GitRepositoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GitRepository `json:"items"`
}

// AddToScheme adds this package's types to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "references.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Site{}, &SiteList{}, &GitRepository{}, &GitRepositoryList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}
