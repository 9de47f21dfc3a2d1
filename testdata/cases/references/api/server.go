// Package api holds the types and the markers of the page on references.
//
// +kubebuilder:object:generate=true
// +groupName=references.example.com
// +versionName=v1
package api

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// CAAnnotation names a Secret as namespace/name.
const CAAnnotation = "example.com/ca"

// Server names other objects in each way that a marker can follow.
//
// +kubebuilder:object:root=true
// +kube:ref:type=core/v1.Secret,name=CA,path=metadata.annotations[$CAAnnotation],crossNamespace=true
// +kube:ref:type=core/v1.Secret,name=TLS,path=spec.tls.secretName,when=spec.tls.enabled
// +kube:ref:type=core/v1.Secret,name=TLS,path=metadata.name,when={spec.tls.enabled,!spec.tls.secretName}
// +kube:ref:type=core/v1.Secret,name=Password,func=PasswordSecrets
// +kube:index:name=Host,func=Hosts
type Server struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ServerSpec `json:"spec,omitempty"`
}

// ServerSpec is a Server's desired state.
type ServerSpec struct {
	// +kube:ref:type=core/v1.Secret
	// +kube:ref:type=core/v1.ConfigMap
	// +kube:ref:type=core/v1.PersistentVolumeClaim
	// +kube:ref:type=core/v1.ServiceAccount
	Template corev1.PodTemplateSpec `json:"template,omitempty"`

	// +kube:ref:type=core/v1.Secret,name=Token,namespacePath=tokenNamespace
	TokenRef       string `json:"tokenRef,omitempty"`
	TokenNamespace string `json:"tokenNamespace,omitempty"`

	Backends []Backend `json:"backends,omitempty"`

	// +kube:ref:type=Server,name=Parent
	// +kube:ref:type=Server,name=AnyParent,anyGroup=true
	// +kube:ref:type=core/v1.ConfigMap,name=ParentConfig
	Parent *corev1.ObjectReference `json:"parent,omitempty"`

	// +kube:ref:type=core/v1.ConfigMap,name=MountedConfig
	// +kube:ref:type=core/v1.Secret,name=MountedSecret
	Mounts []Mount `json:"mounts,omitempty"`

	TLS   TLS      `json:"tls,omitempty"`
	Users []string `json:"users,omitempty"`
}

// Backend is a Service that a Server sends to.
type Backend struct {
	// +kube:ref:type=core/v1.Service,namespacePath=in
	Service string `json:"service"`
	In      string `json:"in,omitempty"`
}

// Mount is a directory with a name of its own, which one of the other fields fills.
type Mount struct {
	Name       string                        `json:"name"`
	ConfigMap  *corev1.ConfigMapVolumeSource `json:"configMap,omitempty"`
	SecretName string                        `json:"secretName,omitempty"`
}

// TLS says which certificate a Server uses.
type TLS struct {
	Enabled bool `json:"enabled,omitempty"`
	// SecretName is the Server's own name by default.
	SecretName string `json:"secretName,omitempty"`
}

// PasswordSecrets returns the Secret of each of a Server's users.
func PasswordSecrets(server *Server) (names []types.NamespacedName) {
	for _, user := range server.Spec.Users {
		names = append(names, types.NamespacedName{Name: server.Name + "-" + user})
	}
	return names
}

// Hosts returns the DNS names of a Server.
func Hosts(server *Server) []string {
	return []string{server.Name, server.Name + "." + server.Namespace}
}

// ServerList is a list of Server objects.
//
// +kubebuilder:object:root=true
type ServerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Server `json:"items"`
}
