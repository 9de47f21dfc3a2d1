// Package api has a kind that holds a struct of a dependency.
// +groupName=dropped.example.com
package api

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/conformance/_scratch/dropped/dependency"
)

// Probe is watched for its status.
// +kube:predicate:fields=status
type Probe struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Status dependency.Status `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (in *Probe) DeepCopyObject() runtime.Object {
	out := *in
	in.DeepCopyInto(&out.ObjectMeta)
	out.Status.Addresses = slices.Clone(in.Status.Addresses)
	return &out
}
