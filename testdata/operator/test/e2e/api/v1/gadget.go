// Package v1 holds a type with what Widget lacks: references into other
// namespaces, to Secrets that are watched in full, and a quantity.
//
// +kubebuilder:object:generate=true
// +groupName=e2e.example.com
package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Gadget names Secrets.
//
// +kubebuilder:object:root=true
// +kube:predicate
// +kube:controller
type Gadget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kube:ref:type=core/v1.Secret,fields=data
	Secrets []corev1.SecretReference `json:"secrets,omitempty"`

	Size *resource.Quantity `json:"size,omitempty"`
}

// GadgetList is a list of Gadgets.
//
// +kubebuilder:object:root=true
type GadgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Gadget `json:"items"`
}

// AddToScheme adds this package's types to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "e2e.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Gadget{}, &GadgetList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}
