// Package v1 holds types that select other objects by label, or read objects that no path names.
//
// +kubebuilder:object:generate=true
// +groupName=relations.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// App names a Profile, which names a Secret.
//
// +kubebuilder:object:root=true
// +kube:controller:rbac=true,audit=true
// +kube:reads:type=core/v1.Secret,fields=data
// +kube:reads:type=Grant,fields=from
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kube:ref:type=Profile,fields=secret
	Profile string `json:"profile,omitempty"`

	// BackendNamespace must hold a Grant for the App's namespace.
	BackendNamespace string `json:"backendNamespace,omitempty"`
}

// Rollout selects Namespaces, and in its status the ConfigMaps that it has published.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:controller:rbac=true,audit=true
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kube:selects:type=core/v1.Namespace,fields=status.phase
	Namespaces *metav1.LabelSelector `json:"namespaces,omitempty"`

	Status RolloutStatus `json:"status,omitempty"`
}

// RolloutStatus holds a selector that the predicate of a Rollout does not watch.
type RolloutStatus struct {
	// +kube:selects:type=core/v1.ConfigMap,metadataOnly=true
	Published map[string]string `json:"published,omitempty"`
}

// Profile names a Secret.
//
// +kubebuilder:object:root=true
type Profile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Secret string `json:"secret,omitempty"`
}

// Grant lets another namespace refer to its own, as Gateway API's ReferenceGrant does.
//
// +kubebuilder:object:root=true
type Grant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	From string `json:"from,omitempty"`
}

// ClusterIssuer reads a Secret in the operator's namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kube:controller:audit=true
// +kube:predicate:dropDeletes=true
// +kube:reads:type=core/v1.Secret,metadataOnly=true
type ClusterIssuer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Secret string `json:"secret,omitempty"`
}

// AppList is a list of Apps.
//
// +kubebuilder:object:root=true
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []App `json:"items"`
}

// ProfileList is a list of Profiles.
//
// +kubebuilder:object:root=true
type ProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Profile `json:"items"`
}

// GrantList is a list of Grants.
//
// +kubebuilder:object:root=true
type GrantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Grant `json:"items"`
}

// ClusterIssuerList is a list of ClusterIssuers.
//
// +kubebuilder:object:root=true
type ClusterIssuerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterIssuer `json:"items"`
}

// RolloutList is a list of Rollouts.
//
// +kubebuilder:object:root=true
type RolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Rollout `json:"items"`
}

// AddToScheme adds this package's types to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "relations.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &App{}, &AppList{}, &Profile{}, &ProfileList{}, &Grant{}, &GrantList{},
		&Rollout{}, &RolloutList{}, &ClusterIssuer{}, &ClusterIssuerList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}
