// Package api holds the type and the markers of the recipes.
//
// +kubebuilder:object:generate=true
// +groupName=recipes.example.com
// +versionName=v1
package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kube:index:for=core/v1.Pod,path=spec.nodeName
// +kube:predicate:for=core/v1.Secret,name=Managed,everyUpdate=true,only=metadata.labels["example.com/managed"]?

// App runs an image.
//
// +kubebuilder:object:root=true
// +kube:predicate
// +kube:predicate:name=Shard,only=metadata.labels["example.com/shard"]==blue
// +kube:predicate:name=Active,when=!metadata.annotations["example.com/paused"]?
// +kube:predicate:name=Ready,becomes=status.conditions[Ready].status==True
// +kube:normalize
// +kube:owns:type=apps/v1.Deployment,fields={spec,status.readyReplicas}
// +kube:owns:type=core/v1.ConfigMap
// +kube:controller
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   AppSpec   `json:"spec,omitempty"`
	Status AppStatus `json:"status,omitempty"`
}

// AppSpec is an App's desired state.
type AppSpec struct {
	Image string `json:"image,omitempty"`
	// +kube:ref:type=core/v1.Secret,fields=data
	TLSSecret string `json:"tlsSecret,omitempty"`
}

// AppStatus is an App's observed state.
type AppStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// AppList is a list of App objects.
//
// +kubebuilder:object:root=true
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []App `json:"items"`
}
