// Package testapi holds the API types on which the runtime is tested.
//
// +kubebuilder:object:generate=true
// +groupName=example.com
// +versionName=v1
package testapi

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kube:predicate:for=k8s.io/apimachinery/pkg/apis/meta/v1.PartialObjectMetadata,fields=metadata.labels
// +kube:normalize:for=k8s.io/apimachinery/pkg/apis/meta/v1.PartialObjectMetadata

// Widget is a namespaced owner.
//
// +kubebuilder:object:root=true
// +kube:owns:type=core/v1.ConfigMap,fields={data,binaryData}
// +kube:owns:type=core/v1.ConfigMap,name=SharedConfigMap,controller=false,fields={data,binaryData}
// +kube:owns:type=core/v1.ConfigMap,name=OptionalConfigMap,optional=true
// +kube:owns:type=core/v1.Secret,crossNamespace=true,fields=data
// +kube:owns:type=core/v1.Namespace,fields=status.phase
// +kube:owns:type=apps/v1.Deployment,crossNamespace=true,fields=spec.replicas
// +kube:owns:type=apps/v1.ReplicaSet,crossNamespace=true,fields=spec.replicas
// +kube:owns:type=core/v1.Pod,name=OwnPod,fields=status.phase
// +kube:owns:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet},crossNamespace=true,fields=status.phase
// +kube:owns:type=Widget,fields=spec
// +kube:owns:type=core/v1.Pod,name=DeepPod,via={Widget,Widget,Widget,Widget,Widget,Widget,Widget,Widget},fields=status.phase
// +kube:ref:type=core/v1.Secret,path=spec.secret,fields=data
// +kube:normalize
// +kube:controller:audit=true
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WidgetSpec `json:"spec,omitempty"`
}

// WidgetSpec is a Widget's desired state.
type WidgetSpec struct {
	Size   int32  `json:"size,omitempty"`
	Secret string `json:"secret,omitempty"`
}

// WidgetList is a list of Widgets.
//
// +kubebuilder:object:root=true
type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Widget `json:"items"`
}

// Fleet is a cluster-scoped owner.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kube:owns:type=core/v1.Pod,fields=status.phase
// +kube:owns:type=core/v1.Namespace,fields=status.phase
type Fleet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// FleetList is a list of Fleets.
//
// +kubebuilder:object:root=true
type FleetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Fleet `json:"items"`
}

// Shop is a Widget that others name, or that has children in another cluster.
//
// +kube:namedBy:type=core/v1.Pod,path=metadata.labels["shop"],fields=status.phase
// +kube:namedBy:type=core/v1.Secret,path=metadata.labels["shop"],fixedNamespace=true
// +kube:owns:type=core/v1.Secret,record=true
// +kube:ref:type=core/v1.Secret,path=spec.secret,fixedNamespace=true
type Shop = Widget
