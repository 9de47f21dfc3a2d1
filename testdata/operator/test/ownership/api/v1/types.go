// Package v1 holds the owner that the ownership tests use.
//
// +groupName=tenancy.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of this package's types.
var GroupVersion = schema.GroupVersion{Group: "tenancy.example.com", Version: "v1"}

// AddToScheme adds this package's types to scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Tenant{}, &TenantList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Tenant is a namespaced owner of objects in and beyond its namespace.
//
// +kubebuilder:object:root=true
// +kube:owns:type=core/v1.Namespace
// +kube:owns:type=batch/v1.Job,crossNamespace=true,fields=status.succeeded
// +kube:owns:type=apps/v1.Deployment,crossNamespace=true,fields=spec.replicas
// +kube:owns:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet},crossNamespace=true,fields=status.phase
// +kube:owns:type=core/v1.ConfigMap,crossNamespace=true,fields={data,binaryData}
// +kube:owns:type=core/v1.Secret,via=core/v1.ConfigMap,crossNamespace=true,fields=data
// +kube:controller
type Tenant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// TenantList is a list of Tenants.
//
// +kubebuilder:object:root=true
type TenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Tenant `json:"items"`
}
