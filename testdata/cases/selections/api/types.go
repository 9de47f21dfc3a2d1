// Package api holds the types for the tests of +kube:selects, and for the examples of docs/relations.md.
//
// +kubebuilder:object:generate=true
// +groupName=selections.example.com
// +versionName=v1
package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kube:selects:for=core/v1.Service,type=core/v1.Pod,path=spec.selector,fields=status.podIP
// +kube:selects:for=apps/v1.DaemonSet,type=core/v1.Node,path=spec.template.spec.nodeSelector,fields=spec.unschedulable
// +kube:selects:for=node/v1.RuntimeClass,type=core/v1.Node,path=scheduling.nodeSelector,fields=spec.unschedulable

// +kube:predicate:for=core/v1.Pod,name=Running,only=metadata.labels["app"],becomes=status.phase==Running

// Monitor scrapes the Pods that it selects.
//
// +kubebuilder:object:root=true
// +kube:controller
// +kube:selects:type=core/v1.Node,all=true,fields=spec.unschedulable
// +kube:reads:type=core/v1.Secret,fields=data
type Monitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec MonitorSpec `json:"spec"`
}

// MonitorSpec is what a Monitor scrapes.
type MonitorSpec struct {
	// +kube:selects:type=core/v1.Pod,fields=status.podIP
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// +kube:ref:type=Profile,fields=secretName
	Profile string `json:"profile,omitempty"`
}

// Profile names a Secret.
//
// +kubebuilder:object:root=true
type Profile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	SecretName string `json:"secretName"`
}

// Policy holds selectors in every form.
//
// +kubebuilder:object:root=true
// +kube:selects:type=core/v1.Pod,name=Peers,path=peers,crossNamespace=true
// +kube:selects:type=core/v1.Pod,name=Enforced,path=peers,when=mode==Enforce
// +kube:selects:type=core/v1.Pod,name=Enforced,all=true,when=mode==Lockdown
// +kube:selects:type=core/v1.Pod,name=Running,path=peers,predicate=Running
// +kube:selects:type=Monitor,path=peers,optional=true
type Policy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Mode string `json:"mode,omitempty"`

	// +kube:selects:type=core/v1.Pod
	Peers []*metav1.LabelSelector `json:"peers,omitempty"`
	// +kube:selects:type=core/v1.Pod
	Labels map[string]string `json:"labels,omitempty"`

	// +kube:selects:type=core/v1.Secret
	Value metav1.LabelSelector `json:"value"`

	// +kube:selects:type=core/v1.ConfigMap
	Defined *DefinedSelector `json:"defined,omitempty"`
	// +kube:selects:type=core/v1.ConfigMap
	Inline []InlineSelector `json:"inline,omitempty"`
	// +kube:selects:type=core/v1.ConfigMap
	Typed *map[LabelKey]LabelValue `json:"typed,omitempty"`
	// +kube:selects:type=core/v1.ConfigMap
	ByName map[string]metav1.LabelSelector `json:"byName,omitempty"`
	// +kube:selects:type=core/v1.ConfigMap
	// +kube:selects:type=core/v1.Node,fields=spec.unschedulable
	Maps []map[string]string `json:"maps,omitempty"`
}

// DefinedSelector is a LabelSelector under another name.
type DefinedSelector metav1.LabelSelector

// InlineSelector is a LabelSelector with one more field.
type InlineSelector struct {
	metav1.LabelSelector `json:",inline"`

	Weight int32 `json:"weight,omitempty"`
}

// LabelKey is a label's name.
type LabelKey string

// LabelValue is a label's value.
type LabelValue string

// ClusterPolicy selects in every namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type ClusterPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// +kube:selects:type=core/v1.Pod
	Peers []*metav1.LabelSelector `json:"peers,omitempty"`
}

// MonitorList is the list type of Monitor.
//
// +kubebuilder:object:root=true
type MonitorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []Monitor `json:"items"`
}

// ProfileList is the list type of Profile.
//
// +kubebuilder:object:root=true
type ProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []Profile `json:"items"`
}

// PolicyList is the list type of Policy.
//
// +kubebuilder:object:root=true
type PolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []Policy `json:"items"`
}

// ClusterPolicyList is the list type of ClusterPolicy.
//
// +kubebuilder:object:root=true
type ClusterPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []ClusterPolicy `json:"items"`
}
