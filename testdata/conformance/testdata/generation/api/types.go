// Package api has each way to leave something out of fields=*.
// +groupName=generation.example.com
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Plain has no field markers.
// +kube:owns:type=apps/v1.Deployment,name=Scaled,ignore={spec.replicas,status}
// +kube:owns:type=apps/v1.Deployment,name=Annotated,ignore=metadata.annotations["revision"]
// +kube:owns:type=apps/v1.Deployment,name=Named,fields={*,metadata.generation},ignore=spec.replicas
// +kube:owns:type=apps/v1.Deployment,name=All,fields=*
// +kube:owns:type=apps/v1.Deployment,name=NoStatus,ignore=status
// +kube:owns:type=apps/v1.Deployment,name=NoLabels,ignore=metadata.labels
// +kube:predicate:name=Unordered,fields=*,unordered=words
// +kube:predicate:name=NoAnnotations,fields=*,ignore=metadata.annotations
type Plain struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Words []string `json:"words"`
}

// Ignoring has an ignored field in its spec.
// +kube:predicate:fields=*
type Ignoring struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		// +kube:ignore
		Note string `json:"note"`
	} `json:"spec"`
}

// Comparing has a top-level field with a comparison of its own.
// +kube:predicate:fields=*
type Comparing struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// +kube:compare=SameLength
	Host string `json:"host"`
}

// SameLength is a comparison that overlooks something.
func SameLength(a, b string) bool { return len(a) == len(b) }

// DeepCopyObject implements runtime.Object.
func (in *Plain) DeepCopyObject() runtime.Object { return new(*in) }

// DeepCopyObject implements runtime.Object.
func (in *Ignoring) DeepCopyObject() runtime.Object { return new(*in) }

// DeepCopyObject implements runtime.Object.
func (in *Comparing) DeepCopyObject() runtime.Object { return new(*in) }
