package events

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kube:ref:for=core/v1.Pod,type=Task,path=metadata.labels["example.com/task"]
// +kube:index:for=core/v1.Pod,path=spec.nodeName

// Route names other objects in each of the shapes that real APIs use.
//
// +kubebuilder:object:root=true
// +kube:ref:type=core/v1.Service,path=spec.rules[*].backendRefs,fields=spec.ports
// +kube:ref:type=Task,name=Backend,path=spec.rules[*].backendRefs[*]
// +kube:ref:type=core/v1.Service,name=ParentService,path=spec.parentRefs
type Route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RouteSpec `json:"spec,omitempty"`
}

// RouteSpec holds a Route's references.
type RouteSpec struct {
	// +kube:ref:type=core/v1.Secret,fields=data
	TLSSecret string `json:"tlsSecret,omitempty"`
	// +kube:ref:type=core/v1.Secret,fields=type
	PullSecrets []corev1.LocalObjectReference `json:"pullSecrets,omitempty"`
	// +kube:ref:type=core/v1.Secret,fields=data
	Password *corev1.SecretKeySelector `json:"password,omitempty"`
	// +kube:ref:type=core/v1.Secret,fields=data
	Shared map[string]*corev1.SecretReference `json:"shared,omitempty"`

	// +kube:ref:type=core/v1.ConfigMap,metadataOnly=true
	Settings *ObjectName `json:"settings,omitempty"`
	// +kube:ref:type=core/v1.ConfigMap,name=Layer,ignore=metadata.annotations
	Layers map[string][]string `json:"layers,omitempty"`

	// +kube:ref:type=Task,name=Typed
	Typed *corev1.TypedLocalObjectReference `json:"typed,omitempty"`
	// +kube:ref:type=Task,name=Object
	// +kube:ref:type=core/v1.Secret,name=CoreObject
	// +kube:ref:type=Issuer
	Object corev1.ObjectReference `json:"object,omitempty"`
	// +kube:ref:type=Task,name=Defaulted
	Defaulted DefaultedReference `json:"defaulted,omitempty"`
	// +kube:ref:type=Task,name=Untagged
	Untagged UntaggedReference `json:"untagged,omitempty"`

	// +kube:ref:type=Task,name=Parent
	ParentRefs []ParentReference `json:"parentRefs,omitempty"`
	Rules      []RouteRule       `json:"rules,omitempty"`
}

// The string types of a reference's fields.
type (
	// Group is an API group.
	Group string
	// Kind is an object's kind.
	Kind string
	// ObjectName is an object's name.
	ObjectName string
	// Namespace is a namespace's name.
	Namespace string
)

// UntaggedReference has no JSON tags, like types.NamespacedName.
type UntaggedReference struct {
	// +kubebuilder:default=system
	Namespace string
	Name      string
}

// DefaultedReference has defaults on fields that are not pointers.
type DefaultedReference struct {
	// +kubebuilder:default=events.example.com
	Group string `json:"group,omitempty"`
	// +kubebuilder:default:="Issuer"
	Kind string `json:"kind,omitempty"`
	Name string `json:"name"`
}

// ParentReference has the shape of Gateway API's.
type ParentReference struct {
	// +kubebuilder:default=events.example.com
	Group *Group `json:"group,omitempty"`
	// +kubebuilder:default=Task
	Kind      *Kind      `json:"kind,omitempty"`
	Namespace *Namespace `json:"namespace,omitempty"`
	Name      ObjectName `json:"name"`
}

// RouteRule holds a list inside a list.
type RouteRule struct {
	BackendRefs []BackendRef `json:"backendRefs,omitempty"`
}

// BackendRef has the shape of Gateway API's.
type BackendRef struct {
	BackendObjectReference `json:",inline"`

	Weight *int32 `json:"weight,omitempty"`
}

// BackendObjectReference names a Service unless it says otherwise.
type BackendObjectReference struct {
	// +kubebuilder:default=""
	Group *Group `json:"group,omitempty"`
	// +kubebuilder:default=Service
	Kind      *Kind      `json:"kind,omitempty"`
	Name      ObjectName `json:"name"`
	Namespace *Namespace `json:"namespace,omitempty"`
}

// RouteList is a list of Route objects.
//
// +kubebuilder:object:root=true
type RouteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Route `json:"items"`
}
